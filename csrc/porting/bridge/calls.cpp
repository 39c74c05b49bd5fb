// Makes a stub's call.
#include <algorithm>

#include "opwright/porting/bridge/python.h"
#include "opwright/porting/bridge/streams.h"
#include "opwright/porting/bridge/thread_state.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

PyObject* function_of(Stub& stub) {
  if (stub.function != nullptr) return static_cast<PyObject*>(stub.function);
  const Ref resolve = attribute(import_module("pkgutil").get(), "resolve_name");
  try {
    torch_module();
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

void follow_reshapes(const Value& value, PyObject* object) {
  if (value.kind == Value::Kind::Tensor) follow_reshape(value.tensor, object);
  for (Py_ssize_t i = 0; i < std::ssize(value.items); ++i) {
    follow_reshapes(value.items[i], PyList_GetItem(object, i));
  }
}

// The arguments that have keywords come last.
Value call_with_gil(Stub& stub, std::span<const Argument> arguments) {
  PyObject* function = function_of(stub);
  const OnKernelsStream on_stream(arguments);
  const Py_ssize_t positional = std::ranges::count(arguments, nullptr, &Argument::keyword);
  const Ref tuple = own(PyTuple_New(positional));
  const Ref keywords = positional < std::ssize(arguments) ? own(PyDict_New()) : Ref();
  for (Py_ssize_t i = 0; i < std::ssize(arguments); ++i) {
    Ref object = to_python(arguments[i].value, arguments[i].effect);
    checked(i < positional
                ? PyTuple_SetItem(tuple.get(), i, object.release())
                : PyDict_SetItemString(keywords.get(), arguments[i].keyword, object.get()));
  }
  const Ref result = own(PyObject_Call(function, tuple.get(), keywords.get()));

  const Argument* returned = nullptr;
  for (Py_ssize_t i = 0; i < std::ssize(arguments); ++i) {
    const Argument& each = arguments[i];
    if (each.effect == Effect::Reads && i >= positional) continue;
    PyObject* object = i < positional ? PyTuple_GetItem(tuple.get(), i)
                                      : PyDict_GetItemString(keywords.get(), each.keyword);
    if (each.effect == Effect::Reshapes) follow_reshapes(each.value, object);
    if (object == result.get()) returned = &each;
  }
  return returned != nullptr ? returned->value : from_python(result.get()).value_or(Value());
}

Value call_from_any_thread(Stub& stub, std::span<const Argument> arguments) {
  const AcquireGil gil;
  KeptThreadState::keep();
  try {
    return call_with_gil(stub, arguments);
  } catch (const PythonError&) {
    RaisedInPython::rethrow();
  }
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
