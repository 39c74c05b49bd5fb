#include "opwright/core/host_copy.h"

#include "opwright/core/backend.h"
#include "opwright/core/copy/transfer.h"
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

}  // namespace

TensorBase to_host(const TensorBase& tensor) { return move_parts(tensor, kCPU); }

TensorBase to_device(const TensorBase& tensor, Device device) {
  device = resolve_device(device);
  return tensor.device() == device ? tensor : move_parts(to_host(tensor), device);
}

void copy_elements(const TensorBase& dst, const TensorBase& src) {
  detail::transfer(dst, src, dst.device() == src.device(), cpu::kMoves);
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
