// A short convolution of each channel with its own past, then an activation and dropout.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, int64_t width, bool silu, class Run>
void convolve(Run run, const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              double dropout, const std::optional<Generator>& generator, const Tensor& result) {
  const auto in = accessor<const T, 3>(x);
  const auto taps = accessor<const T, 2>(weight);
  const auto offsets = accessor<const T, 1>(bias);
  const auto out = accessor<T, 3>(result);
  const int64_t channels = x.size(1);
  const int64_t length = x.size(2);
  const bool channels_last = result.stride(1) == 1;
  const Seed seed = dropout > 0 ? draw_seed(generator) : Seed{};
  const auto chance = static_cast<float>(dropout);
  const auto boost = static_cast<acc_t<T>>(dropout < 1 ? 1 / (1 - dropout) : 0);

  run.each(x.numel(), width, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    const int64_t b = i / length / channels;
    const int64_t c = (channels_last ? i : i / length) % channels;
    const int64_t t = (channels_last ? i / channels : i) % length;
    acc_t<T> y = offsets.data() != nullptr ? offsets(c) : T(0);
    for (int64_t back = 0; back < width; ++back) {
      if (back <= t) y += taps(c, width - 1 - back) * in(b, c, t - back);
    }
    if (silu) y *= math::sigmoid(y);
    // Numbered by position and not by address, so that every layout drops the same elements.
    const bool kept =
        chance == 0 || Philox(seed, (b * channels + c) * length + t).uniform() >= chance;
    out(b, c, t) = kept ? y * boost : 0;
  });
}

}  // namespace layers::kernels
