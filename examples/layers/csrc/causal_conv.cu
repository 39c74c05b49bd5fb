// The causal convolution on CUDA, with a thread for each element.
#include "ops/causal_conv.h"

#include "convolution.h"
#include "opwright/toolkit/cuda.cuh"

namespace layers::kernels {

template <class T, int64_t width, bool silu>
void causal_conv_cuda(cudaStream_t stream, const Tensor& x, const Tensor& weight,
                      const std::optional<Tensor>& bias, double dropout,
                      std::optional<Generator> generator, const Tensor& result) {
  for_each_index(stream, result.numel(),
                 Convolution<T, width, silu>(x, weight, bias, dropout, generator, result));
}

}  // namespace layers::kernels
