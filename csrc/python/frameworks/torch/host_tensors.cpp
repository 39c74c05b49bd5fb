#include "opwright/python/frameworks/torch/host_tensors.h"

#include "opwright/core/device/host_memory.h"
#include "opwright/hosts/libtorch_shim.h"
#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
namespace {

// Filled once, under the GIL.
struct {
  bool has_dtype[kScalarTypeCount];
  // Part of the stable interface from 2.14 on.
  libtorch::Status (*to_python)(libtorch::TensorHandle handle, void* type, void** object);
  bool is_prepared;
} host{};

// Both ways leave the handle to us.
Ref to_python(libtorch::TensorHandle handle) {
  if (host.to_python == nullptr) {
    return call(api().tensor_from_handle, own(PyCapsule_New(handle, nullptr, nullptr)).get());
  }
  void* object = nullptr;
  OPWRIGHT_CHECK(host.to_python(handle, nullptr, &object) == 0, "PyTorch took no result");
  return own(static_cast<PyObject*>(object));
}

// The older way is named as if it did not, so it is tried once.
[[gnu::cold]] bool leaves_the_handle() {
  libtorch::TensorHandle probe = nullptr;
  if (api().tensor_from_handle == nullptr ||
      libtorch::shim.aoti_torch_empty_strided(0, nullptr, nullptr, libtorch::number_of(kFloat32),
                                              libtorch::kCpuType, -1, &probe) != 0) {
    return false;
  }
  if (to_int64(call_method(to_python(probe).get(), "_use_count").get()) != 2) return false;
  libtorch::shim.aoti_torch_delete_tensor_object(probe);
  return true;
}

[[gnu::cold]] void find_stable_interface() {
  if (!imported_module("torch")) return;
  host.is_prepared = true;
  if (!libtorch::load_shim()) return;
  libtorch::find_function(host.to_python, "torch_tensor_to_pyobject");
  if (host.to_python == nullptr && !leaves_the_handle()) return;
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    const auto dtype = static_cast<ScalarType>(i);
    host.has_dtype[i] = !is_quantized(dtype) && optional_attribute(api().module, to_string(dtype));
  }
}

libtorch::TensorHandle handle_of(const Memory& memory) {
  return static_cast<libtorch::TensorHandle>(memory.context);
}

void release_host_tensor(const Memory& memory) {
  libtorch::shim.aoti_torch_delete_tensor_object(handle_of(memory));
}

}  // namespace

void prepare_host_tensors() {
  if (!host.is_prepared) find_stable_interface();
}

std::optional<Storage> allocate_host_tensor(const TensorBase& layout, size_t nbytes) {
  libtorch::TensorHandle handle = nullptr;
  if (!host.has_dtype[static_cast<size_t>(layout.dtype())] ||
      libtorch::shim.aoti_torch_empty_strided(
          layout.dim(), layout.sizes().data(), layout.strides().data(),
          libtorch::number_of(layout.dtype()), libtorch::kCpuType, -1, &handle) != 0) {
    return std::nullopt;
  }
  void* data = nullptr;
  libtorch::shim.aoti_torch_get_data_ptr(handle, &data);
  prepare_to_fill(data, nbytes);
  return Storage(
      {.data = data, .nbytes = nbytes, .release = release_host_tensor, .context = handle});
}

bool is_host_tensor(const Memory& memory) { return memory.release == release_host_tensor; }

Ref take_host_tensor(const Memory& memory) { return to_python(handle_of(memory)); }

}  // namespace opwright::python::torch
