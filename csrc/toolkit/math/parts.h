// What the elementary functions are made of. They compute every case and then select one, and use
// only operations that SSE2 has for whole vectors.
//
// Their polynomials are weighted least-squares fits at Chebyshev nodes, lowest power first, with
// each coefficient rounded before the next ones were fitted.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/float_format.h"

namespace opwright::detail::branchless {

template <class T>
inline constexpr bool kIsFloat = std::is_same_v<T, float>;

template <class T>
struct Format {
  static_assert(kIsFloat<T> || std::is_same_v<T, double>, "math:: takes no long double");

  using Bits = std::conditional_t<kIsFloat<T>, uint32_t, uint64_t>;
  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr Bits kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  // Adding this rounds a number to an integer, and leaves that in the lowest bits of the sum.
  static constexpr T kRounder = kIsFloat<T> ? 0x1.8p23 : 0x1.8p52;

  // The first part is short enough for its product with any exponent to be exact.
  static constexpr T kLn2High = kIsFloat<T> ? 0x1.62e4p-1 : 0x1.62e42fefa2p-1;
  static constexpr T kLn2Low = kIsFloat<T> ? 0x1.7f7d1cp-20 : 0x1.9ef35793c7673p-41;
};

template <class T>
typename Format<T>::Bits bits_of(T value) {
  return bit_cast<typename Format<T>::Bits>(value);
}

template <class T, class... Rest>
[[gnu::always_inline]] inline T polynomial(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

// A NaN passes through both.
template <class T>
T at_most(T x, T limit) {
  return limit < x ? limit : x;
}
template <class T>
T at_least(T x, T limit) {
  return x < limit ? limit : x;
}

template <class T>
T rsqrt(T x) {
  return 1 / std::sqrt(x);
}

}  // namespace opwright::detail::branchless
