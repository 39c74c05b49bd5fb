// A short convolution of each channel with its own past, then an activation and dropout.
#pragma once

#include "api/tensor.h"

namespace layers::kernels {

// Computes one element of the result, on either device. Elements are numbered in the order of
// memory, so that neighbouring threads touch neighbouring ones.
template <class T, int64_t width, bool silu>
class Convolution {
 public:
  Convolution(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              double dropout, const std::optional<Generator>& generator, const Tensor& result)
      : in_(accessor<const T, 3>(x)),
        taps_(accessor<const T, 2>(weight)),
        offsets_(accessor<const T, 1>(bias)),
        out_(accessor<T, 3>(result)),
        seed_(dropout > 0 ? draw_seed(generator) : Seed{}),
        chance_(static_cast<float>(dropout)),
        boost_(static_cast<acc_t<T>>(dropout < 1 ? 1 / (1 - dropout) : 0)) {}

  OPWRIGHT_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t channels = in_.size(1);
    const int64_t length = in_.size(2);
    const bool channels_last = out_.stride(1) == 1;
    const int64_t b = i / length / channels;
    const int64_t c = (channels_last ? i : i / length) % channels;
    const int64_t t = (channels_last ? i / channels : i) % length;
    acc_t<T> y = offsets_.data() != nullptr ? offsets_(c) : T(0);
    for (int64_t back = 0; back < width; ++back) {
      if (back <= t) y += taps_(c, width - 1 - back) * in_(b, c, t - back);
    }
    if (silu) y *= math::sigmoid(y);
    // Numbered by position and not by address, so that every layout drops the same elements.
    const bool kept =
        chance_ == 0 || Philox(seed_, (b * channels + c) * length + t).uniform() >= chance_;
    out_(b, c, t) = kept ? y * boost_ : 0;
  }

 private:
  Accessor<const T, 3> in_;
  Accessor<const T, 2> taps_;
  Accessor<const T, 1> offsets_;
  Accessor<T, 3> out_;
  Seed seed_;
  float chance_;
  acc_t<T> boost_;
};

}  // namespace layers::kernels
