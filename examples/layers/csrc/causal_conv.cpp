// The causal convolution on the CPU.
#include "ops/causal_conv.h"

#include "convolution.h"

namespace layers::kernels {

template <class T, int64_t width, bool silu>
void causal_conv_cpu(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
                     double dropout, std::optional<Generator> generator, const Tensor& result) {
  constexpr int64_t kElementsPerThread = 1 << 13;
  const Convolution<T, width, silu> compute(x, weight, bias, dropout, generator, result);
  parallel_for(0, result.numel(), kElementsPerThread, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) compute(i);
  });
}

}  // namespace layers::kernels
