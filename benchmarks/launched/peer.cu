// The same operator and checks, registered with PyTorch's dispatcher.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

namespace {

__global__ void double_each(const float* x, float* result, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) result[i] = 2 * x[i];
}

at::Tensor doubled(const at::Tensor& x) {
  TORCH_CHECK(x.dim() == 1 && x.is_contiguous());
  const c10::cuda::CUDAGuard guard(x.device());
  at::Tensor result = at::empty_like(x);
  double_each<<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.const_data_ptr<float>(), result.mutable_data_ptr<float>(), x.numel());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

}  // namespace

TORCH_LIBRARY(launched_peer, library) { library.def("doubled(Tensor x) -> Tensor"); }
TORCH_LIBRARY_IMPL(launched_peer, CUDA, library) { library.impl("doubled", doubled); }
