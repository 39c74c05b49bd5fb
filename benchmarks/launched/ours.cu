// The generated operator's kernel.
#include "ops/doubled.h"

namespace launched::kernels {
namespace {

__global__ void double_each(const float* x, float* result, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) result[i] = 2 * x[i];
}

}  // namespace

void doubled_cuda(cudaStream_t stream, const Tensor& x, const Tensor& result) {
  double_each<<<1, 32, 0, stream>>>(x.data<float>(), result.data<float>(), x.numel());
}

}  // namespace launched::kernels
