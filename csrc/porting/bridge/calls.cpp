// Makes a stub's call.
#include <algorithm>

#include "opwright/porting/bridge/python.h"
#include "opwright/porting/bridge/streams.h"
#include "opwright/porting/bridge/tensors.h"
#include "opwright/porting/bridge/thread_state.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

// Null if Python has a function of its own in its place, which may take other arguments.
Ref shortcut_of(const Stub& stub) {
  std::string_view path = stub.name;
  path.remove_suffix(path.size() - path.rfind('.'));
  const std::string name(path.substr(path.rfind('.') + 1));
  const bool is_method = stub.route == Route::Method;
  const Ref home = is_method ? attribute(torch_module(), "Tensor") : share(torch_module());
  Ref found = optional_attribute(home.get(), name.c_str());
  const PyTypeObject* compiled = is_method ? &PyMethodDescr_Type : &PyCFunction_Type;
  return found && Py_TYPE(found.get()) == compiled ? std::move(found) : Ref();
}

PyObject* function_of(Stub& stub) {
  if (stub.function != nullptr) return static_cast<PyObject*>(stub.function);
  const Ref resolve = attribute(import_module("pkgutil").get(), "resolve_name");
  try {
    if (stub.route != Route::Named) stub.shortcut = shortcut_of(stub).release();
    stub.function = call(resolve.get(), from_text(stub.name).get()).release();
  } catch (const PythonError&) {
    try {
      RaisedInPython::rethrow();
    } catch (const Error& cause) {
      fail(ErrorKind::Runtime, "the kernel calls ", stub.name,
           ", which needs PyTorch: ", cause.what());
    }
  }
  return static_cast<PyObject*>(stub.function);
}

// The arguments as Python takes them. Those that have keywords come last.
class Passed {
 public:
  Passed(std::span<const Argument> arguments, bool omits_none) : arguments_(arguments) {
    tuple_ = own(PyTuple_New(std::ranges::count(arguments, nullptr, &Argument::keyword)));
    for (const Argument& each : arguments) {
      if (each.keyword != nullptr && each.value.kind == Value::Kind::None && omits_none) continue;
      Ref object = to_python(each.value, each.effect);
      if (each.keyword != nullptr && !keywords_) keywords_ = own(PyDict_New());
      checked(each.keyword == nullptr
                  ? PyTuple_SetItem(tuple_.get(), &each - arguments.data(), object.release())
                  : PyDict_SetItemString(keywords_.get(), each.keyword, object.get()));
    }
  }

  Ref to(PyObject* function) const try {
    return call_plainly(function, tuple_.get(), keywords_.get());
  } catch (const PythonError&) {
    RaisedInPython::rethrow();
  }

  // A function that writes to a tensor may also resize it, even if it then fails.
  void follow_writes() const {
    for (const Argument& each : arguments_) {
      if (each.effect != Effect::Writes || each.value.kind == Value::Kind::None) continue;
      follow_each(each.value, object_of(each));
    }
  }

  const Value* find(PyObject* object) const {
    for (const Argument& each : arguments_) {
      if (each.value.kind == Value::Kind::Tensor && object_of(each) == object) return &each.value;
    }
    return nullptr;
  }

 private:
  PyObject* object_of(const Argument& argument) const {
    return argument.keyword == nullptr
               ? PyTuple_GetItem(tuple_.get(), &argument - arguments_.data())
               : PyDict_GetItemString(keywords_.get(), argument.keyword);
  }

  static void follow_each(const Value& value, PyObject* object) {
    if (value.kind == Value::Kind::Tensor) follow_write(value.tensor, object);
    for (Py_ssize_t i = 0; i < std::ssize(value.items); ++i) {
      follow_each(value.items[i], PyList_GetItem(object, i));
    }
  }

  std::span<const Argument> arguments_;
  Ref tuple_;
  Ref keywords_;
};

Value call_with_gil(Stub& stub, std::span<const Argument> arguments) {
  KeptThreadState::keep();
  PyObject* function = function_of(stub);
  // A shortcut would refuse an undefined tensor with another error than the operator's.
  const bool is_short =
      stub.shortcut != nullptr && std::ranges::none_of(arguments, [](const Argument& each) {
        return each.is_tensor && !each.value.tensor.defined();
      });
  const OnKernelsStream on_stream(arguments);
  const Passed passed(arguments, /*omits_none=*/is_short);
  Ref object;
  try {
    object = passed.to(is_short ? static_cast<PyObject*>(stub.shortcut) : function);
  } catch (const RaisedInPython&) {
    passed.follow_writes();
    throw;
  }
  passed.follow_writes();
  if (const Value* argument = passed.find(object.get())) return *argument;
  Value result = from_python(object.get()).value_or(Value());
#ifndef OPWRIGHT_PORTED
  join_views(result, arguments);
#endif
  return result;
}

Value call_from_any_thread(Stub& stub, std::span<const Argument> arguments) {
  return with_python([&] { return call_with_gil(stub, arguments); });
}

[[maybe_unused]] const bool can_call_python = (Stub::call_in_python = call_from_any_thread, true);

ErrorKind kind_of_current_exception() {
  const std::pair<PyObject*, ErrorKind> kinds[] = {
      {PyExc_NotImplementedError, ErrorKind::NotImplemented},
      {PyExc_IndexError, ErrorKind::Index},
      {PyExc_ValueError, ErrorKind::Value},
      {PyExc_TypeError, ErrorKind::Type},
  };
  for (const auto& [type, kind] : kinds) {
    if (PyErr_ExceptionMatches(type) != 0) return kind;
  }
  return ErrorKind::Runtime;
}

}  // namespace

RaisedInPython::RaisedInPython(ErrorKind kind, Ref exception)
    : Error(kind, str_of(exception.get())), exception_(exception.release(), release_object) {}

void RaisedInPython::rethrow() {
  const ErrorKind kind = kind_of_current_exception();
  PyObject *type = nullptr, *exception = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  const Ref dropped[] = {Ref(type), Ref(traceback)};
  throw RaisedInPython(kind, Ref(exception));
}

void RaisedInPython::restore() const {
  auto* exception = static_cast<PyObject*>(exception_.get());
  PyErr_SetObject(as_object(Py_TYPE(exception)), exception);
}

}  // namespace opwright::aten::internal
