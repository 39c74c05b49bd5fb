#include "opwright/cuda/copies.h"

#include "opwright/core/device_guard.h"
#include "opwright/core/stream.h"
#include "opwright/cuda/device_memory.h"
#include "opwright/cuda/in_flight.h"

namespace opwright::cuda::detail {
namespace {

Stream stream_of(const TensorBase& tensor) {
  return {tensor.device(), cuda::current_stream(tensor.device())};
}

void copy_on_one_device(const TensorBase& dst, const TensorBase& src, bool non_blocking) {
  const Stream stream = stream_of(dst.is_cpu() ? src : dst);
  const cudaMemcpyKind kind = dst.is_cpu()   ? cudaMemcpyDeviceToHost
                              : src.is_cpu() ? cudaMemcpyHostToDevice
                                             : cudaMemcpyDeviceToDevice;
  const DeviceGuard guard(stream.device);
  OPWRIGHT_CUDA_CHECK(
      cudaMemcpyAsync(dst.data_ptr(), src.data_ptr(), src.nbytes(), kind, native(stream)));
  if (kind == cudaMemcpyDeviceToDevice) return;
  if (!non_blocking) return OPWRIGHT_CUDA_CHECK(cudaStreamSynchronize(native(stream)));
  keep_alive(dst.is_cpu() ? dst : src, stream);
  // A framework that lends us its stream frees its memory in that stream's order.
  if (ForeignScope::active() == nullptr) keep_alive(dst.is_cpu() ? src : dst, stream);
}

// The copy runs on the source's stream, between two waits that make it part of both.
void copy_between_devices(const TensorBase& dst, const TensorBase& src) {
  state_of<DeviceMemory>(dst.device()).open_to(src.device());
  state_of<DeviceMemory>(src.device()).open_to(dst.device());
  const Stream sender = stream_of(src);
  const Stream receiver = stream_of(dst);
  Event(receiver).block(sender);
  const DeviceGuard guard(src.device());
  OPWRIGHT_CUDA_CHECK(cudaMemcpyPeerAsync(dst.data_ptr(), dst.device().index(), src.data_ptr(),
                                          src.device().index(), src.nbytes(), native(sender)));
  Event(sender).block(receiver);
}

}  // namespace

void copy_bytes(const TensorBase& dst, const TensorBase& src, bool non_blocking) {
  initialize();
  if (src.numel() == 0) return;
  if (dst.is_cuda() && src.is_cuda() && dst.device() != src.device()) {
    copy_between_devices(dst, src);
  } else {
    copy_on_one_device(dst, src, non_blocking);
  }
  release_finished();
}

}  // namespace opwright::cuda::detail
