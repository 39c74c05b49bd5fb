// sin and cos, for angles of any size.
#pragma once

#include "opwright/toolkit/math/parts.h"

namespace opwright::detail::branchless {

// sin(pi * (size / pi + shift)), for a float's magnitude.
//
// 1 / pi is cut into pieces of 27 bits, whose products with a float are exact in a double. A piece
// whose product is an even integer changes nothing, so the size of the angle says where to start.
[[gnu::always_inline]] inline float shifted_sine(double size, double shift) {
  const auto by_size = [size](double first, double second, double third, double fourth) {
    const double lower = size < 0x1p51 ? first : second;
    const double upper = size < 0x1p105 ? third : fourth;
    return size < 0x1p78 ? lower : upper;
  };
  const double high =
      size * by_size(0x1.45f3068p-2, 0x1.7272208p-28, 0x1.4a7f09cp-55, 0x1.5f47d48p-83);
  const double middle =
      size * by_size(0x1.7272208p-28, 0x1.4a7f09cp-55, 0x1.5f47d48p-83, 0x1.4ddc0d8p-109);
  const double low = size * by_size(0x1.4a7f09d5f47d5p-55, 0x1.5f47d4d377037p-83,
                                    0x1.4ddc0db629599p-109, 0x1.b14acc9e21c82p-136);

  constexpr double kRounder = Format<double>::kRounder;
  const double first_turns = high + kRounder;
  const double left = (high - (first_turns - kRounder)) + shift;
  const double more_turns = (left + middle + low) + kRounder;
  const double f = ((left - (more_turns - kRounder)) + middle) + low;

  const double sine = f * polynomial(f * f, 3.1415926368797584, -5.167709683122863,
                                     2.5500696945778225, -0.598241926746341, 0.07755998939537345);
  const uint64_t sign = (bits_of(first_turns) ^ bits_of(more_turns)) << 63;
  return static_cast<float>(bit_cast<double>(bits_of(sine) ^ sign));
}

// To reduce any double without a branch takes as long as the C library does for the whole function.
template <class T>
[[gnu::always_inline]] inline T sin(T x) {
  if constexpr (kIsFloat<T>) {
    return shifted_sine(std::fabs(x), 0) * std::copysign(1.0F, x);
  } else {
    return std::sin(x);
  }
}

template <class T>
[[gnu::always_inline]] inline T cos(T x) {
  if constexpr (kIsFloat<T>) {
    return shifted_sine(std::fabs(x), 0.5);
  } else {
    return std::cos(x);
  }
}

}  // namespace opwright::detail::branchless
