// What `opwright.testing` needs from inside an extension: its devices, and its allocations.
#include <atomic>
#include <cstring>

#include "opwright/core/backend.h"
#include "opwright/core/factory.h"
#include "opwright/core/host_copy.h"
#include "opwright/python/arrays.h"
#include "opwright/python/binding/module.h"
#include "opwright/python/errors.h"
#include "opwright/python/tensor_object.h"
#include "opwright/python/values.h"

namespace opwright::python {
namespace {

std::atomic<int> fill_byte;

void fill(const TensorBase& tensor) {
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

PyObject* fill_new_memory(PyObject* /*module*/, PyObject* byte) {
  return guarded([&] {
    if (byte != Py_None) fill_byte = static_cast<int>(to_int64(byte));
    opwright::detail::new_memory_hook = byte == Py_None ? nullptr : fill;
    return none();
  });
}

PyObject* move_to_device(PyObject* /*module*/, PyObject* arguments) {
  return guarded([&] {
    PyObject* array = nullptr;
    const char* device = nullptr;
    if (PyArg_ParseTuple(arguments, "Os", &array, &device) == 0) throw PythonError{};
    const ArrayKind kind = array_kind(array);
    if (kind == ArrayKind::None) fail(ErrorKind::Type, "expected an array, not ", type_name(array));
    return wrap(opwright::to_device(borrow_array(array, kind, Access::Read), Device(device)));
  });
}

const ModuleHook hook([](PyObject* module) {
  static PyMethodDef functions[] = {
      {"_fill_new_memory", fill_new_memory, METH_O, "Start new tensors with a byte, or None."},
      {"_to_device", move_to_device, METH_VARARGS, "Return an array's Tensor on a device."},
      {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace
}  // namespace opwright::python
