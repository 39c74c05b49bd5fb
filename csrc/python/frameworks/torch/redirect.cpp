// Restates a call's arguments in PyTorch's terms, and chooses who gets them.
#include "opwright/python/frameworks/torch/redirect.h"

#include "opwright/python/binding/converters.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {
namespace {

Ref call_with(PyObject* callee, const Ref& list, const Ref& dict) {
  return own(PyObject_Call(callee, own(PyList_AsTuple(list.get())).get(), dict.get()));
}

Ref torch_attribute(const char* name) {
  return attribute(own(PyImport_ImportModule("torch")).get(), name);
}

Ref array_for_torch(PyObject* value) {
  const ArrayKind kind = array_kind(value);
  if (kind == ArrayKind::None || kind == ArrayKind::Torch) return share(value);
  const Ref ours =
      kind == ArrayKind::Ours ? share(value) : wrap(borrow_array(value, kind, Access::Read));
  return call(torch_attribute("from_dlpack").get(), ours.get());
}

Ref for_torch(const ValueType& type, PyObject* value) {
  using enum ValueType::Sort;
  if (value == Py_None || type.sort == Plain) return share(value);
  if (type.element != nullptr) {
    Ref list = own(PySequence_List(value));
    for (Py_ssize_t i = 0; i < Py_SIZE(list.get()); ++i) {
      Ref item = for_torch(*type.element, PyList_GetItem(list.get(), i));
      PyList_SetItem(list.get(), i, item.release());
    }
    return list;
  }
  if (type.sort == Array) return array_for_torch(value);
  if (type.sort == Dtype) return torch_attribute(to_string(to_dtype(value)));
  if (type.sort == Layout) return torch_attribute(to_string(to_layout(value)));
  if (type.sort == MemoryFormat) return torch_attribute(to_string(to_memory_format(value)));
  return call(torch_attribute("device").get(), from_text(to_string(to_device(value))).get());
}

// A method of `self`, or else an operator such as "aten.to.dtype_layout" with `self` bound to it.
Ref find_fallback(const char* name, PyObject* self) {
  if (std::string_view(name).find('.') == std::string_view::npos) return attribute(self, name);
  const Ref getter = attribute(import_module("operator").get(), "attrgetter");
  const Ref op =
      call(call(getter.get(), from_text(name).get()).get(), torch_attribute("ops").get());
  const Ref partial = attribute(import_module("functools").get(), "partial");
  return own(PyObject_CallFunctionObjArgs(partial.get(), op.get(), self, nullptr));
}

// Arguments go by position up to the first that is absent, since PyTorch names some differently.
Ref call_torch_method(const Overload& overload, const Arguments& arguments) {
  const Ref positional = own(PyList_New(0));
  const Ref named = own(PyDict_New());
  bool by_position = overload.deprecation == nullptr;
  for (size_t i = 0; i < overload.parameters.size(); ++i) {
    by_position = by_position && i < overload.positional && arguments[i] != nullptr;
    if (arguments[i] == nullptr || i == overload.self) continue;
    const Parameter& parameter = overload.parameters[i];
    const Ref value = for_torch(parameter.type, arguments[i]);
    checked(by_position ? PyList_Append(positional.get(), value.get())
                        : PyDict_SetItemString(named.get(), parameter.name, value.get()));
  }
  return call_with(find_fallback(overload.torch_fallback, arguments[overload.self]).get(),
                   positional, named);
}

std::string advice(const Overload& overload, TorchNeed need) {
  const std::string unregistered =
      concat("`import ", runtime_package, ".torch` does not register this operator");
  if (need == TorchNeed::Dispatch) {
    return concat(
        "is a tensor subclass, is fake or is being traced, so the call has to go through ",
        "PyTorch, but ", unregistered, "; pass a plain tensor");
  }
  const char* no_formula = "the operator has no gradient formula: add `backward:` to its entry";
  return concat("requires grad, but ", overload.has_backward ? unregistered : no_formula,
                "; or detach() the tensor, or call under torch.no_grad()");
}

PyObject* registered_redirect(const Function& function) {
  static bool has_imported = false;
  if (function.redirect == nullptr && !has_imported) {
    const std::string name = concat(runtime_package, ".torch");
    const Ref find_spec =
        attribute(own(PyImport_ImportModule("importlib.util")).get(), "find_spec");
    if (call(find_spec.get(), from_text(name).get()).get() != Py_None) {
      own(PyImport_ImportModule(name.c_str()));
    }
    has_imported = true;
  }
  return function.redirect;
}

Ref positional_list(const Arguments& arguments) {
  Ref list = own(PyList_New(0));
  for (PyObject* value : arguments.positional()) checked(PyList_Append(list.get(), value));
  return list;
}

// Whether a list holds, at the top or one level down, what a tracer puts in place of a value.
// A SymInt needs no mention, since it passes for an int.
bool holds_placeholder(PyObject* values, bool is_nested = false) {
  const Ref list = own(PySequence_List(values));
  for (Py_ssize_t i = 0; i < Py_SIZE(list.get()); ++i) {
    PyObject* value = PyList_GetItem(list.get(), i);
    const std::string type = type_name(value);
    if (type == "torch.SymFloat" || type == "torch.SymBool" ||
        type.starts_with("torch.fx.proxy.")) {
      return true;
    }
    const bool is_list = PyList_Check(value) || PyTuple_Check(value);
    if (is_list && !is_nested && holds_placeholder(value, true)) return true;
  }
  return false;
}

Ref call_redirect(PyObject* redirect, const Overload& overload, const Arguments& arguments) {
  const Ref positional = positional_list(arguments);
  const Ref named = arguments.named();
  if (PyObject* self = arguments.receiver()) {
    checked(overload.self <= arguments.positional().size()
                ? PyList_Insert(positional.get(), overload.self, self)
                : PyDict_SetItemString(named.get(), "self", self));
  }
  return call_with(share(redirect).get(), positional, named);
}

bool has_fallback(const Overload& overload, const Arguments& arguments) {
  if (overload.torch_fallback == nullptr) return false;
  PyObject* self = arguments[overload.self];
  return self != nullptr && array_kind(self) == ArrayKind::Torch;
}

}  // namespace

bool can_hand_to_torch(const Function& function, const Overload& overload,
                       const Arguments& arguments) {
  return has_fallback(overload, arguments) || registered_redirect(function) != nullptr;
}

Ref hand_placeholders_to_torch(const Function& function, const Arguments& arguments) {
  const Ref positional = positional_list(arguments);
  const Ref named = arguments.named();
  const bool is_traced = holds_placeholder(positional.get()) ||
                         holds_placeholder(own(PyDict_Values(named.get())).get());
  if (!is_traced || arguments.receiver() != nullptr) return {};
  PyObject* redirect = registered_redirect(function);
  return redirect != nullptr ? call_with(share(redirect).get(), positional, named) : Ref();
}

Ref hand_to_torch(const Function& function, const Overload& overload, const Arguments& arguments,
                  size_t culprit, TorchNeed need) {
  if (has_fallback(overload, arguments)) {
    arguments.warn_if_deprecated(overload);
    return call_torch_method(overload, arguments);
  }
  if (PyObject* redirect = registered_redirect(function)) {
    return call_redirect(redirect, overload, arguments);
  }
  fail(ErrorKind::Runtime, function.name, "(): argument '", overload.parameters[culprit].name, "' ",
       advice(overload, need));
}

}  // namespace opwright::python
