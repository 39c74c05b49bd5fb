// What cuda.h takes from PyTorch, in a ported library.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <bit>

#include "opwright/porting/stubs/stub.h"

struct cublasContext;

namespace opwright::aten {

namespace internal {

intptr_t current_stream_address(Device device);
inline cudaStream_t current_cuda_stream(Device device) {
  return reinterpret_cast<cudaStream_t>(current_stream_address(device));
}

inline void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // Or the next check would report it again.
  AT_ERROR("CUDA error: ", cudaGetErrorString(error));
}

}  // namespace internal

namespace cuda {
inline int device_count() {
  static internal::Stub stub("torch:cuda.device_count");
  return stub().as<int>();
}

inline void set_device(DeviceIndex index) {
  static internal::Stub stub("torch:cuda.set_device");
  stub({index});
}

inline cublasContext* getCurrentCUDABlasHandle() {
  static internal::Stub stub("torch:cuda.current_blas_handle");
  return std::bit_cast<cublasContext*>(stub().as<int64_t>());
}
}  // namespace cuda

}  // namespace opwright::aten

#define C10_CUDA_CHECK(...) ::opwright::aten::internal::check_cuda(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
