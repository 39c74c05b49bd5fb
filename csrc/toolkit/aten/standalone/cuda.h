// What cuda.h takes from Opwright's CUDA backend.
#pragma once

#include "opwright/cuda/launch.h"
#include "opwright/toolkit/aten/options.h"

namespace opwright::aten {

namespace internal {
inline cudaStream_t current_cuda_stream(Device device) {
  return opwright::cuda::current_stream(device);
}
}  // namespace internal

namespace cuda {
inline int device_count() { return backend(kCUDA).device_count(); }
}  // namespace cuda

}  // namespace opwright::aten

#define C10_CUDA_CHECK(...) OPWRIGHT_CUDA_CHECK(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ::opwright::cuda::check_launch("a kernel's launch")
