// The CUDA kernels.
#include "ops/rms_norm.h"
#include "ops/served_by.h"

namespace kernel_lab::kernels {
namespace {

template <class T>
__global__ void normalise_rows(const T* x, const T* weight, float eps, int64_t d, T* result) {
  const int64_t start = blockIdx.x * d;
  float squares = 0;
  for (int64_t i = start; i < start + d; ++i) squares += static_cast<float>(x[i] * x[i]);
  const float scale = rsqrtf(squares / static_cast<float>(d) + eps);
  for (int64_t i = 0; i < d; ++i) {
    result[start + i] = static_cast<T>(x[start + i] * scale * weight[i]);
  }
}

}  // namespace

template <class T>
void rms_norm_cuda(cudaStream_t stream, const Tensor& x, const Tensor& weight, double eps,
                   const Tensor& result) {
  if (x.numel() == 0) return;
  const int64_t d = weight.numel();
  const auto rows = static_cast<unsigned>(x.numel() / d);
  normalise_rows<T><<<rows, 1, 0, stream>>>(x.data<T>(), weight.data<T>(), static_cast<float>(eps),
                                            d, result.data<T>());
}

std::string served_by_cuda(cudaStream_t /*stream*/, const Tensor& /*self*/,
                           std::span<const Tensor> /*others*/) {
  return "CUDA";
}

}  // namespace kernel_lab::kernels
