// What `opwright.testing` needs from inside any extension: copies, and control of new memory.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "opwright/core/backend.h"
#include "opwright/core/call/context.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/frameworks/arrays.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

std::atomic<int> fill_byte;

// A block on the CPU lies between two margins of one byte, which is its `context`.
size_t margin_of(size_t nbytes) {
  constexpr size_t kPage = 4096;
  return std::clamp(nbytes / kPage, size_t{1}, size_t{256}) * kPage;
}

// Where the block's margins have been written: "before", "after", or "". They are then mended.
std::string_view find_stray_writes(const Memory& memory) {
  const auto byte = static_cast<unsigned char>(reinterpret_cast<uintptr_t>(memory.context));
  const size_t margin = margin_of(memory.nbytes);
  const auto is_written = [&](unsigned char* start) {
    const bool is_intact = std::cmp_equal(std::count(start, start + margin, byte), margin);
    std::memset(start, byte, margin);
    return !is_intact;
  };
  auto* data = static_cast<unsigned char*>(memory.data);
  const bool is_before = is_written(data - margin);
  return is_written(data + memory.nbytes) ? "after" : is_before ? "before" : "";
}

std::atomic<bool> has_freed_stray_writes;

void release_with_margins(const Memory& memory) {
  if (!find_stray_writes(memory).empty()) has_freed_stray_writes = true;
  std::free(static_cast<char*>(memory.data) - margin_of(memory.nbytes));
}

Storage allocate_with_margins(size_t nbytes) {
  const size_t margin = margin_of(nbytes);
  void* block = nullptr;
  if (posix_memalign(&block, margin_of(0), nbytes + 2 * margin) != 0) throw std::bad_alloc();
  // No kernel is likely to write this, and a read of it differs from one fill to the next.
  const uintptr_t byte = fill_byte == 0 ? 0x4B : 0x5A;
  std::memset(block, static_cast<int>(byte), nbytes + 2 * margin);
  return Storage({.data = static_cast<char*>(block) + margin,
                  .nbytes = nbytes,
                  .release = release_with_margins,
                  .context = reinterpret_cast<void*>(byte)});
}

void prepare_new_memory(const TensorBase& tensor) {
  const Memory& memory = tensor.memory();
  // A host's memory is for another thread's call.
  if (tensor.is_cpu() && !memory.pinned && opwright::detail::AllocatorScope::active() == nullptr) {
    tensor.impl()->storage = allocate_with_margins(memory.nbytes);
  }
  if (tensor.is_meta() || tensor.numel() == 0) return;
  if (tensor.is_cpu()) {
    std::memset(tensor.data_ptr(), fill_byte, memory.nbytes);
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

// `_run_in_test_memory(byte, function)` gives what the function does, and whether any memory that
// it has freed was written outside its bounds.
Ref run_in_test_memory(PyObject* /*module*/, PyObject* arguments) {
  int byte = 0;
  PyObject* function = nullptr;
  if (PyArg_ParseTuple(arguments, "iO", &byte, &function) == 0) throw PythonError{};
  fill_byte = byte;
  has_freed_stray_writes = false;
  opwright::detail::new_memory_hook = prepare_new_memory;
  PyObject* output = PyObject_CallNoArgs(function);
  opwright::detail::new_memory_hook = nullptr;
  return own(PyTuple_Pack(2, own(output).get(), from_bool(has_freed_stray_writes).get()));
}

Ref stray_writes(PyObject* /*module*/, PyObject* tensor) {
  const TensorBase whole = plain_tensor(tensor);
  const Memory& memory = whole.memory();
  return from_text(memory.release == release_with_margins ? find_stray_writes(memory) : "");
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
  const Dims strides = given != nullptr ? to_dims(given) : dense_strides(source.sizes());
  const Extent extent = source.numel() != 0 ? byte_extent(source.sizes(), strides, 1) : Extent{};
  const TensorBase block = allocate_tensor({extent.end - extent.begin}, source.dtype());
  if (block.numel() != 0) std::memset(block.data_ptr(), 0, block.nbytes());
  const TensorBase copy = make_view(block, source.sizes(), strides, -extent.begin);
  copy_elements(copy, source);
  return wrap(opwright::to_device(copy, Device(device)));
}

Ref element_bytes(PyObject* /*module*/, PyObject* array) {
  const TensorBase copy = contiguous_host_copy(plain_tensor(array));
  return own(PyBytes_FromStringAndSize(static_cast<char*>(copy.data_ptr()), copy.nbytes()));
}

const ModuleHook testing_hook([](PyObject* module) {
  static PyMethodDef functions[] = {
      {"_run_in_test_memory", Guarded<run_in_test_memory>::call, METH_VARARGS,
       "Call a function whose new tensors start with a byte, and have margins."},
      unary<stray_writes>("_stray_writes", "Say on which side of a tensor a margin was written."),
      {"_copy_array", Guarded<copy_array>::call, METH_VARARGS,
       "Copy an array to a device, with given strides."},
      unary<element_bytes>("_element_bytes", "Return an array's elements as bytes."),
      {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace
}  // namespace opwright::python
