#include <cuda_fp16.h>

#include "ops/gain.h"

namespace client::kernels {

template <class T>
__global__ void scale(const T* x, double by, int64_t n, T* result) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const __half one = __half(Half(1.0F));
  if (i < n) result[i] = convert<T>(x[i] * by * Half(one));
}

template <class T>
void gain_cuda(cudaStream_t stream, const Tensor& x, double by, const Tensor& result) {
  const int64_t n = x.numel();
  if (n > 0) scale<T><<<(n + 255) / 256, 256, 0, stream>>>(x.data<T>(), by, n, result.data<T>());
}

}  // namespace client::kernels
