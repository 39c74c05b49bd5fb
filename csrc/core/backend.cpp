#include "opwright/core/backend.h"

#include <cstring>

#include "opwright/core/device/host_memory.h"
#include "opwright/core/tensor/factory.h"

namespace opwright {
namespace {

class CpuBackend final : public Backend {
 public:
  Storage allocate(Device device, size_t nbytes) override {
    return Storage({.data = allocate_host(nbytes),
                    .nbytes = nbytes,
                    .device = device,
                    .release = [](const Memory& block) { free_host(block.data, block.nbytes); }});
  }

  void copy(const TensorBase& dst, const TensorBase& src, bool /*non_blocking*/) override {
    if (src.numel() > 0) std::memcpy(dst.data_ptr(), src.data_ptr(), src.nbytes());
  }

  void zero(const TensorBase& tensor) override {
    if (tensor.numel() > 0) std::memset(tensor.data_ptr(), 0, tensor.nbytes());
  }
};

// Tensors that have a shape and no data.
class MetaBackend final : public Backend {
 public:
  Storage allocate(Device device, size_t nbytes) override {
    return Storage({.nbytes = nbytes, .device = device});
  }

  void copy(const TensorBase& dst, const TensorBase& /*src*/, bool /*non_blocking*/) override {
    if (!dst.is_meta()) fail(ErrorKind::NotImplemented, "a meta tensor has no data to copy out");
  }

  void zero(const TensorBase& /*tensor*/) override {}
};

Backend*& registered(DeviceType type) {
  static Backend* backends[kDeviceTypeCount] = {new CpuBackend};
  return backends[static_cast<size_t>(type)];
}

const bool meta_is_registered = (register_backend(kMeta, *new MetaBackend), true);

}  // namespace

void Backend::enter_device(int index) {
  if (current_device() != index) set_device(index);
}

Storage Backend::allocate_pinned(size_t /*nbytes*/) {
  fail(ErrorKind::Runtime, "this kind of device has no pinned memory");
}

void Backend::zero(const TensorBase& tensor) {
  const TensorBase zeros = allocate_tensor({tensor.numel()}, underlying_type(tensor.dtype()));
  backend(kCPU).zero(zeros);
  copy(tensor, zeros, false);
}

void register_backend(DeviceType type, Backend& backend) { registered(type) = &backend; }

bool has_backend(DeviceType type) { return registered(type) != nullptr; }

Backend& backend(DeviceType type) {
  Backend* found = registered(type);
  if (found == nullptr) {
    const char* name = to_string(compute_dispatch_key(kFloat32, kStrided, type));
    fail(ErrorKind::Runtime, name, " is not available: this extension was built without ", name);
  }
  return *found;
}

Device detail::resolve_index(Device device) {
  const DeviceType type = device.type();
  Backend& owner = backend(type);
  if (device.has_index() && device.index() >= owner.device_count()) {
    fail(ErrorKind::Runtime, "invalid device ", device, ": the number of ", type, " devices is ",
         owner.device_count());
  }
  if (device.is_cpu() || device.is_meta()) return type;
  return device.has_index() ? device : Device(type, owner.current_device());
}

}  // namespace opwright
