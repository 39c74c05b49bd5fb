#include "opwright/python/frameworks/torch/redirect.h"

#include "opwright/python/binding/converters.h"
#include "opwright/python/binding/matching.h"
#include "opwright/python/frameworks/torch/routes.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {
namespace {

using Sort = ValueType::Sort;

Ref torch_attribute(const char* name) { return attribute(import_module("torch").get(), name); }

// Whether a tracer has put `value` in place of one of this sort. To read it would fix it.
bool is_placeholder(PyObject* value, Sort sort) {
  const std::string type = type_name(value);
  const bool is_number = sort == Sort::Number;
  const bool is_inexact = is_number || sort == Sort::Float || sort == Sort::Complex;
  return type.starts_with("torch.fx.proxy.") || (type == "torch.SymFloat" && is_inexact) ||
         (type == "torch.SymInt" && (is_inexact || sort == Sort::Int)) ||
         (type == "torch.SymBool" && (is_number || sort == Sort::Bool));
}

bool is_traced(const ValueType& type, PyObject* value) {
  return is_placeholder(value, type.element != nullptr ? Sort::Plain : type.sort);
}

Ref for_torch(const ValueType& type, PyObject* value);

[[gnu::cold]] Ref list_for_torch(const ValueType& type, PyObject* value) {
  if (!detail::is_sequence(value)) {
    if (is_placeholder(value, Sort::Plain)) return share(value);
    const Ref lone = own(Py_BuildValue("[O]", for_torch(*type.element, value).get()));
    return own(PySequence_Repeat(lone.get(), static_cast<Py_ssize_t>(type.repeats)));
  }
  Ref list = own(PySequence_List(value));
  for (Py_ssize_t i = 0; i < Py_SIZE(list.get()); ++i) {
    PyList_SetItem(list.get(), i,
                   for_torch(*type.element, PyList_GetItem(list.get(), i)).release());
  }
  return list;
}

[[gnu::cold]] Ref unusual_for_torch(Sort sort, PyObject* value) {
  if (is_placeholder(value, sort)) return share(value);
  switch (sort) {
    case Sort::Bool:
      return from_bool(checked(PyObject_IsTrue(value)) != 0);
    case Sort::Int:
      return from_int(detail::load_int(value));
    case Sort::Float:
      return own(PyFloat_FromDouble(detail::load_unusual_float(value)));
    case Sort::Complex:
      return call(as_object(&PyComplex_Type), from_scalar(to_scalar(value)).get());
    case Sort::Number:
      return from_scalar(to_scalar(value));
    case Sort::Dtype:
      return torch_attribute(to_string(to_dtype(value)));
    case Sort::Layout:
      return torch_attribute(to_string(to_layout(value)));
    case Sort::MemoryFormat:
      return torch_attribute(to_string(to_memory_format(value)));
    default:
      return call(torch_attribute("device").get(), from_text(to_string(to_device(value))).get());
  }
}

// Arrays stay as they are: what becomes of another framework's is the route's choice.
Ref for_torch(const ValueType& type, PyObject* value) {
  if (value == Py_None) return share(value);
  if (type.element != nullptr) return list_for_torch(type, value);
  if (type.sort == Sort::Plain || type.holds_arrays() || PyFloat_CheckExact(value) ||
      (PyBool_Check(value) && type.sort == Sort::Bool)) {
    return share(value);
  }
  if (type.sort == Sort::Int && PyLong_CheckExact(value)) return from_int(detail::load_int(value));
  return unusual_for_torch(type.sort, value);
}

std::string advice(const Overload& overload, TorchNeed::Kind need) {
  const std::string unregistered =
      concat("`import ", runtime_package, ".torch` does not register this operator");
  if (need == TorchNeed::Kind::Dispatch) {
    return concat(
        "is a tensor subclass, is fake or is being traced, so the call has to go through ",
        "PyTorch, but ", unregistered, "; pass a plain tensor");
  }
  const char* no_formula = "the operator has no gradient formula: add `backward:` to its entry";
  return concat("requires grad, but ", overload.has_backward ? unregistered : no_formula,
                "; or detach() the tensor, or call under torch.no_grad()");
}

// Asked once a call has failed, to spare every other. If so, Python's error is dropped.
[[gnu::cold]] bool is_about_unusual_tensor(const Overload& overload, const Arguments& arguments) {
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) return false;
  PendingError error;
  if (!has_only_plain_tensors(overload, arguments)) return true;
  error.restore();
  return false;
}

// A parameter beyond the route's defaults is an `out`, which `differentiate` does not take.
bool gives_out(const Overload& overload, const Arguments& arguments) {
  const auto count = static_cast<size_t>(Py_SIZE(overload.torch_route.defaults));
  return arguments[count] != nullptr && arguments[count] != Py_None;
}

}  // namespace

bool can_hand_to_torch(const Overload& overload) {
  load_torch_routes(/*is_required=*/true);
  return overload.torch_route.dispatch != nullptr;
}

Overload* match_placeholders(const Function& function, Places place, Arguments& arguments) {
  Overload* overload =
      imported_module("torch") ? find_match(function, place, arguments, is_traced) : nullptr;
  return overload != nullptr && can_hand_to_torch(*overload) ? overload : nullptr;
}

Ref hand_to_torch(const Function& function, const Overload& overload, const Arguments& arguments,
                  TorchNeed need, size_t& loading) {
  using enum TorchNeed::Kind;
  const TorchRoute& route = overload.torch_route;
  if (need.kind >= Gradient && !can_hand_to_torch(overload)) {
    fail(ErrorKind::Runtime, function.name, "(): argument '",
         overload.parameters[need.culprit].name, "' ", advice(overload, need.kind));
  }
  if (arguments.may_be_deprecated(overload)) arguments.warn_if_deprecated(overload);
  const auto converted = [&](Py_ssize_t index) {
    const size_t outside = std::exchange(loading, static_cast<size_t>(index));
    Ref value = for_torch(overload.parameters[loading].type, arguments[loading]);
    loading = outside;
    return value;
  };

  if (need.kind == OnlyGrad && !gives_out(overload, arguments)) {
    const Ref values = own(PyTuple_New(Py_SIZE(route.defaults)));
    for (Py_ssize_t i = 0; i < Py_SIZE(route.defaults); ++i) {
      Ref value =
          arguments[i] != nullptr ? converted(i) : share(PyTuple_GetItem(route.defaults, i));
      PyTuple_SetItem(values.get(), i, value.release());
    }
    if (Ref output{PyObject_Call(route.differentiate, values.get(), nullptr)}) return output;
    // The kernel has not run on a tensor that only PyTorch can read, so the call can be made again.
    if (!is_about_unusual_tensor(overload, arguments)) throw PythonError{};
  }
  const Ref given = own(PyDict_New());
  for (Py_ssize_t i = 0; i < Py_SIZE(route.names); ++i) {
    if (arguments[i] == nullptr) continue;
    checked(PyDict_SetItem(given.get(), PyTuple_GetItem(route.names, i), converted(i).get()));
  }
  return call(need.kind == Watched ? route.watched : route.dispatch, given.get());
}

}  // namespace opwright::python
