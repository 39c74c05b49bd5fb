#include "opwright/core/device/host_copy.h"

#include <cstring>

#include "opwright/core/device/backend.h"
#include "opwright/core/loops/strided_loop.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"

namespace opwright {
namespace {

// One of the two devices is the CPU.
TensorBase move_strided(const TensorBase& tensor, Device device) {
  const TensorBase span = spanned_elements(tensor);
  const TensorBase moved = allocate_tensor(span.sizes(), span.dtype(), device);
  backend((device.is_cpu() ? tensor.device() : device).type()).copy(moved, span, false);
  return make_view(moved, tensor.sizes(), tensor.strides(),
                   tensor.storage_offset() - span.storage_offset());
}

TensorBase move_parts(const TensorBase& tensor, Device device) {
  if (tensor.device() == device) return tensor;
  const auto move = [&](const TensorBase& part) { return move_strided(part, device); };
  return map_parts(tensor, move, move);
}

void copy_on_host(const TensorBase& dst, const TensorBase& src) {
  const int64_t size = dst.element_size();
  const StridedLoop<2> loop({&dst, &src});
  loop.for_each_run(0, loop.numel, [&](const auto& data, const auto& steps, int64_t count) {
    const int64_t run = steps[0] == size && steps[1] == size ? count : 1;
    for (int64_t i = 0; i < count; i += run) {
      std::memcpy(data[0] + i * steps[0], data[1] + i * steps[1], run * size);
    }
  });
}

}  // namespace

TensorBase to_host(const TensorBase& tensor) { return move_parts(tensor, kCPU); }

TensorBase to_device(const TensorBase& tensor, Device device) {
  device = resolve_device(device);
  return tensor.device() == device ? tensor : move_parts(to_host(tensor), device);
}

// A backend copies only dense blocks, so anything else is rearranged on the host.
void copy_elements(const TensorBase& dst, const TensorBase& src) {
  if (dst.numel() == 0 || dst.is_meta()) return;
  if (dst.is_cpu()) return copy_on_host(dst, to_host(src));
  Backend& owner = backend(dst.device().type());
  if (dst.is_contiguous() && src.is_contiguous()) return owner.copy(dst, src, true);
  const TensorBase staged = to_host(dst);
  copy_on_host(staged, to_host(src));
  owner.copy(spanned_elements(dst), spanned_elements(staged), false);
}

TensorBase contiguous_host_copy(const TensorBase& tensor) {
  TensorBase copy = allocate_tensor(tensor.sizes(), tensor.dtype());
  copy_elements(copy, tensor);
  return copy;
}

TensorBase spanned_elements(const TensorBase& tensor) {
  if (tensor.numel() == 0) return make_view(tensor, {0}, {1}, tensor.storage_offset());
  const Extent extent = byte_extent(tensor.sizes(), tensor.strides(), 1);
  return make_view(tensor, {extent.end - extent.begin}, {1},
                   tensor.storage_offset() + extent.begin);
}

}  // namespace opwright
