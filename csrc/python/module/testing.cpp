// What `opwright.testing` needs from inside any extension: copies, and control of new memory.
#include <atomic>
#include <cstring>

#include "opwright/core/backend.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/frameworks/arrays.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

std::atomic<int> fill_byte;

void fill_with_byte(const TensorBase& tensor) {
  if (tensor.is_meta() || tensor.numel() == 0) return;
  if (tensor.is_cpu()) {
    std::memset(tensor.data_ptr(), fill_byte, tensor.memory().nbytes);
    return;
  }
  // The host tensor is filled as it is allocated.
  const TensorBase elements = spanned_elements(tensor);
  backend(tensor.device().type())
      .copy(elements, allocate_tensor(elements.sizes(), elements.dtype()), false);
}

TensorBase plain_tensor(PyObject* array) {
  const ArrayKind kind = array_kind(array);
  if (kind == ArrayKind::None) fail(ErrorKind::Type, "expected an array, not ", type_name(array));
  TensorBase tensor = borrow_array(array, kind, Access::ReadOrCopy);
  if (tensor.is_sparse() || tensor.is_quantized()) {
    fail(ErrorKind::Type, "only plain strided tensors can be checked, not ", tensor.key());
  }
  return tensor;
}

Ref fill_new_memory(PyObject* /*module*/, PyObject* byte) {
  if (byte != Py_None) fill_byte = static_cast<int>(to_int64(byte));
  opwright::detail::new_memory_hook = byte == Py_None ? nullptr : fill_with_byte;
  return none();
}

// A copy of an array with the given strides, or contiguous, and with zeros in any gaps.
Ref copy_array(PyObject* /*module*/, PyObject* arguments) {
  PyObject* array = nullptr;
  const char* device = nullptr;
  PyObject* given = nullptr;
  if (PyArg_ParseTuple(arguments, "Os|O!", &array, &device, &PyTuple_Type, &given) == 0) {
    throw PythonError{};
  }
  const TensorBase source = plain_tensor(array);
  Dims strides = given != nullptr ? Dims() : dense_strides(source.sizes());
  for (Py_ssize_t d = 0; given != nullptr && d < PyTuple_Size(given); ++d) {
    strides.push_back(to_int64(PyTuple_GetItem(given, d)));
  }
  const TensorBase copy = allocate_strided(source.sizes(), strides, source.dtype(), kCPU);
  std::memset(copy.data_ptr(), 0, copy.memory().nbytes);
  copy_elements(copy, source);
  return wrap(opwright::to_device(copy, Device(device)));
}

Ref element_bytes(PyObject* /*module*/, PyObject* array) {
  const TensorBase copy = contiguous_host_copy(plain_tensor(array));
  return own(PyBytes_FromStringAndSize(static_cast<char*>(copy.data_ptr()), copy.nbytes()));
}

const ModuleHook testing_hook([](PyObject* module) {
  static PyMethodDef functions[] = {
      unary<fill_new_memory>("_fill_new_memory", "Start new tensors with a byte, or None."),
      {"_copy_array", Guarded<copy_array>::call, METH_VARARGS,
       "Copy an array to a device, with given strides."},
      unary<element_bytes>("_element_bytes", "Return an array's elements as bytes."),
      {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace
}  // namespace opwright::python
