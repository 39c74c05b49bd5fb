// Lets the adapters ask the compiled contract about tensors that have no memory.
#include "opwright/core/call/rehearsal.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/tensor_object.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

Dims dims_of(PyObject* tuple) {
  Dims values;
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); ++i) {
    values.push_back(to_int64(PyTuple_GetItem(tuple, i)));
  }
  return values;
}

// `_placeholder(base, sizes, strides, offset, dtype)`, where `base` is a device, or another
// placeholder whose storage this one shares. With no strides it is contiguous.
Ref placeholder(PyObject* /*module*/, PyObject* arguments) {
  PyObject* base = nullptr;
  PyObject* sizes = nullptr;
  PyObject* strides = nullptr;
  long long offset = 0;
  PyObject* dtype = nullptr;
  if (PyArg_ParseTuple(arguments, "OO!OLO", &base, &PyTuple_Type, &sizes, &strides, &offset,
                       &dtype) == 0) {
    throw PythonError{};
  }
  const Dims shape = dims_of(sizes);
  return wrap(make_view(is_tensor(base) ? unwrap(base) : placeholder_storage(to_device(base)),
                        shape, PyTuple_Check(strides) ? dims_of(strides) : dense_strides(shape),
                        offset, to_dtype(dtype)));
}

Ref from_outline(const Outline& result) {
  if (!result.is_present) return none();
  return own(Py_BuildValue("(OOOsO)", tuple_of(result.sizes).get(), tuple_of(result.limits).get(),
                           tuple_of(result.order).get(), to_string(result.dtype),
                           result.on_host ? Py_True : Py_False));
}

// `_rehearse(call)` runs `call()`, which calls one operator on placeholders. It raises what the
// real call would, or gives for each new result None or (sizes, limits, order, dtype, on_host).
Ref rehearse(PyObject* /*module*/, PyObject* call) {
  const Rehearsal rehearsal;
  const Ref returned(PyObject_CallNoArgs(call));
  if (!rehearsal.results()) {
    if (!returned) throw PythonError{};
    fail(ErrorKind::Runtime, "the call reached no contract and no shape function");
  }
  PyErr_Clear();
  Ref results = own(PyList_New(0));
  for (const Outline& each : *rehearsal.results()) {
    checked(PyList_Append(results.get(), from_outline(each).get()));
  }
  return results;
}

const ModuleHook rehearsal_hook([](PyObject* module) {
  static PyMethodDef functions[] = {
      {"_placeholder", Guarded<placeholder>::call, METH_VARARGS, "Make a tensor with no memory."},
      unary<rehearse>("_rehearse", "Check a call, and outline its results."),
      {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace
}  // namespace opwright::python
