#include "opwright/core/copy/transfer.h"

#include "opwright/core/backend.h"
#include "opwright/core/copy/on_cpu.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::detail {
namespace {

// A backend moves only plain bytes. This is the dense tensor that they stand for on the way.
struct Wire {
  Dims sizes;
  Dims strides;
  ScalarType dtype;

  Wire(IntSpan sizes, const TensorBase& ordered_like, ScalarType dtype)
      : sizes(sizes), strides(dense_strides_like(sizes, ordered_like.strides())), dtype(dtype) {}

  bool describes(const TensorBase& tensor) const {
    if (tensor.dtype() != dtype || tensor.sizes() != sizes) return false;
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (sizes[d] > 1 && tensor.strides()[d] != strides[d]) return false;
    }
    return true;
  }

  TensorBase allocate(Device device) const {
    return allocate_strided(sizes, strides, dtype, device);
  }
};

bool share_a_backend(const TensorBase& a, const TensorBase& b) {
  return a.is_cpu() || b.is_cpu() || a.device().type() == b.device().type();
}

Backend& carrier(const TensorBase& dst, const TensorBase& src) {
  return backend((dst.is_cpu() ? src : dst).device().type());
}

// The narrower type crosses the bus, except that work on the host would make the copy block. The
// host's side keeps its order, since a device rearranges much faster.
Wire choose_wire(const TensorBase& dst, const TensorBase& src, bool non_blocking) {
  const TensorBase& first_choice = src.is_cpu() ? src : dst;
  const TensorBase& other = src.is_cpu() ? dst : src;
  const bool host_is_idle = non_blocking && first_choice.is_cpu();
  const bool other_is_narrower = other.element_size() < first_choice.element_size();
  // What the source only repeats is sent once.
  const Dims sizes = host_is_idle && dst.is_cpu() ? Dims(dst.sizes()) : distinct_sizes(src);
  return {sizes, first_choice, (other_is_narrower && !host_is_idle ? other : first_choice).dtype()};
}

void copy_with_kernels(const TensorBase& dst, const TensorBase& src, bool non_blocking,
                       const cpu::Kernels& on_cpu, DeviceCopy on_device) {
  const auto copy_locally = [&](const TensorBase& to, const TensorBase& from) {
    to.is_cpu() ? cpu::copy(to, from, on_cpu) : on_device(to, from);
  };
  const Wire wire = choose_wire(dst, src, non_blocking);
  TensorBase sent = src;
  if (wire.sizes != src.sizes()) {
    sent = make_view(src, wire.sizes, src.strides(), src.storage_offset());
  }
  if (!wire.describes(sent)) {
    const TensorBase packed = wire.allocate(src.device());
    copy_locally(packed, sent);
    sent = packed;
  }
  if (wire.describes(dst)) return carrier(dst, src).copy(dst, sent, non_blocking);

  const TensorBase received = wire.allocate(dst.device());
  carrier(dst, src).copy(received, sent, non_blocking && !dst.is_cpu());
  copy_locally(dst, broadcast_view(received, dst.sizes()));
}

void copy_on_host(const TensorBase& dst, const TensorBase& src, bool non_blocking,
                  const cpu::Kernels& on_cpu) {
  const Wire wire(dst.sizes(), dst, dst.dtype());
  if (share_a_backend(dst, src) && wire.describes(dst) && wire.describes(src)) {
    return carrier(dst, src).copy(dst, src, non_blocking);
  }
  if (dst.is_cpu()) return cpu::copy(dst, to_host(src), on_cpu);

  // Fetching a destination that has gaps keeps whatever lies in them.
  const TensorBase staged = wire.describes(dst) ? wire.allocate(kCPU) : to_host(dst);
  cpu::copy(staged, to_host(src), on_cpu);
  carrier(dst, staged).copy(spanned_elements(dst), spanned_elements(staged), non_blocking);
}

}  // namespace

DeviceKernels& device_kernels(DeviceType type) {
  static constinit DeviceKernels kernels[kDeviceTypeCount];
  return kernels[static_cast<size_t>(type)];
}

void transfer(const TensorBase& dst, const TensorBase& src, bool non_blocking,
              const cpu::Kernels& on_cpu, DeviceCopy on_device) {
  if (dst.numel() == 0 || dst.is_meta()) return;
  if (dst.is_cpu() && src.is_cpu()) return cpu::copy(dst, src, on_cpu);
  if (on_device == nullptr)
    on_device = device_kernels((dst.is_cpu() ? src : dst).device().type()).copy;
  if (on_device == nullptr || !share_a_backend(dst, src)) {
    return copy_on_host(dst, src, non_blocking, on_cpu);
  }
  if (dst.device() == src.device()) return on_device(dst, src);
  copy_with_kernels(dst, src, non_blocking, on_cpu, on_device);
}

Dims distinct_sizes(const TensorBase& tensor) {
  Dims sizes(tensor.sizes());
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (tensor.strides()[d] == 0 && sizes[d] > 1) sizes[d] = 1;
  }
  return sizes;
}

}  // namespace opwright::detail
