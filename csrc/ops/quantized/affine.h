// The arithmetic between a real number and the integer that stands for it.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/host_device.h"

namespace opwright {

// No product here feeds a sum of its own type. Compilers may fuse those, and the GPU would then
// round differently from the CPU.
struct Affine {
  double scale;
  int64_t zero_point;

  // Quantizes. Multiplying by the reciprocal and adding before rounding break ties as in PyTorch.
  template <class Integer>
  OPWRIGHT_HOST_DEVICE Integer apply(float real) const {
    using Exact = std::conditional_t<sizeof(Integer) == 1, float, double>;
    constexpr Exact kLowest = std::numeric_limits<Integer>::min();
    constexpr Exact kHighest = std::numeric_limits<Integer>::max();
    // A sum this large has no bits left for a fraction, so adding it rounds to even.
    constexpr Exact kRounder = Exact{1.5} / std::numeric_limits<Exact>::epsilon();

    const float steps = real * (1 / static_cast<float>(scale));
    const auto origin = static_cast<double>(zero_point);
    auto level = static_cast<Exact>(steps + origin);
    level = (level + kRounder) - kRounder;
    level = std::isnan(level) ? static_cast<Exact>(origin) : level;
    level = level > kLowest ? level : kLowest;
    return static_cast<Integer>(level < kHighest ? level : kHighest);
  }

  // Dequantizes.
  template <class Real>
  OPWRIGHT_HOST_DEVICE Real apply(int32_t integer) const {
    return static_cast<Real>((integer - static_cast<double>(zero_point)) * scale);
  }
};

}  // namespace opwright
