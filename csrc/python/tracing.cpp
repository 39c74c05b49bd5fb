// Passes reports on to the tracers that `opwright.onnx` installs through private Tensor attributes.
#include "opwright/python/tracing.h"

#include "opwright/python/binding/module.h"
#include "opwright/python/errors.h"
#include "opwright/python/tensor_object.h"

namespace opwright::python::tracing {
namespace {

Ref list_of(std::span<const TensorBase> tensors) {
  Ref list = own(PyList_New(0));
  for (const TensorBase& tensor : tensors) checked(PyList_Append(list.get(), wrap(tensor).get()));
  return list;
}

// The list is copied first, because other threads may start or end an export while a tracer runs.
template <class... Arguments>
Ref notify(const char* method, const char* format, Arguments... arguments) {
  const Ref tracers = own(active() ? PyList_AsTuple(detail::tracers) : PyTuple_New(0));
  for (Py_ssize_t i = 0; i < PyTuple_Size(tracers.get()); ++i) {
    own(PyObject_CallMethod(PyTuple_GetItem(tracers.get(), i), method, format, arguments...));
  }
  return none();
}

PyObject* add_tracer(PyObject* /*unused*/, PyObject* tracer) {
  return guarded([&] {
    if (!active()) detail::tracers = own(PyList_New(0)).release();
    checked(PyList_Append(detail::tracers, tracer));
    return none();
  });
}

PyObject* remove_tracer(PyObject* /*unused*/, PyObject* tracer) {
  return guarded([&] {
    OPWRIGHT_CHECK(active(), "nothing is being traced");
    own(PyObject_CallMethod(detail::tracers, "remove", "(O)", tracer));
    if (PyList_Size(detail::tracers) == 0) Py_CLEAR(detail::tracers);
    return none();
  });
}

// Several Python objects may hold one tensor, so `id` will not do.
PyObject* identity(PyObject* self, PyObject* /*unused*/) {
  return PyLong_FromVoidPtr(unwrap(self).impl());
}

const ModuleHook hook([](PyObject* /*module*/) {
  static PyMethodDef add{"_add_tracer", add_tracer, METH_O, nullptr};
  static PyMethodDef remove{"_remove_tracer", remove_tracer, METH_O, nullptr};
  static PyMethodDef identify{"_identity", identity, METH_NOARGS, nullptr};
  const auto install = [](const PyMethodDef& method, PyObject* callable) {
    checked(PyObject_SetAttrString(as_object(tensor_type), method.ml_name, own(callable).get()));
  };
  install(add, PyCFunction_New(&add, nullptr));
  install(remove, PyCFunction_New(&remove, nullptr));
  install(identify, PyDescr_NewMethod(tensor_type, &identify));
});

}  // namespace

bool report_call(const char* name, const char* onnx, std::span<const TensorBase> inputs,
                 std::span<const TensorBase> outputs) {
  return static_cast<bool>(Ref(guarded([&] {
    return notify("on_call", "szOO", name, onnx, list_of(inputs).get(), list_of(outputs).get());
  })));
}

bool detail::report_exit(const TensorBase& tensor, const char* route) {
  return static_cast<bool>(
      Ref(guarded([&] { return notify("on_exit", "sO", route, wrap(tensor).get()); })));
}

}  // namespace opwright::python::tracing
