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

  // Beyond these, exp is zero or infinite.
  static constexpr T kUnderflows = kIsFloat<T> ? -104 : -746;
  static constexpr T kOverflows = kIsFloat<T> ? 89 : 710;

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

// The terms go in pairs, which halves the chain of operations that wait for one another.
template <class T, class... Rest>
[[gnu::always_inline]] inline T polynomial(T x, T first, T second, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first + x * second;
  } else if constexpr (sizeof...(rest) == 1) {
    return (first + x * second) + x * x * (rest, ...);
  } else {
    return (first + x * second) + x * x * polynomial(x, rest...);
  }
}

// Choices between a number and a constant are made on their bits. Given `?:`, GCC works out all
// that follows for the constant too, and then has to choose again at every step.
template <class T>
T zero_if(bool condition, T x) {
  using Bits = typename Format<T>::Bits;
  return bit_cast<T>(bits_of(x) & (condition ? Bits{0} : ~Bits{0}));
}

template <class T>
T replaced_if(bool condition, T x, T constant) {
  return bit_cast<T>(bits_of(zero_if(condition, x)) | bits_of(zero_if(!condition, constant)));
}

// A NaN passes through both.
template <class T>
T at_most(T x, T limit) {
  return replaced_if(limit < x, x, limit);
}
template <class T>
T at_least(T x, T limit) {
  return replaced_if(x < limit, x, limit);
}

}  // namespace opwright::detail::branchless
