// Elementary functions that a compiler can vectorise, as it cannot a call to the C library. A GPU
// has nothing to gain from that, and uses CUDA's own. The manual gives the errors.
#pragma once

#include <cmath>
#include <type_traits>

#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/platform/target.h"
#include "opwright/toolkit/math/exponentials.h"
#include "opwright/toolkit/math/logarithms.h"
#include "opwright/toolkit/math/sines.h"

namespace opwright::detail {

// Small floats are computed with as float, and integers as double.
template <class T>
using MathType = std::conditional_t<std::is_integral_v<T>, double, Promoted<T>>;

#ifdef OPWRIGHT_VECTOR_CALLS
// Reducing a huge angle is most of the work for a double, and these skip it where none is huge.
extern "C" [[gnu::const, gnu::simd("notinbranch")]] double opwright_sin(double x) noexcept;
extern "C" [[gnu::const, gnu::simd("notinbranch")]] double opwright_cos(double x) noexcept;
#endif

}  // namespace opwright::detail

#ifdef __CUDA_ARCH__
#define OPWRIGHT_MATH(name) ::name
#elif defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
// Ours rest on the order of their operations, which the compiler has been told to ignore.
#define OPWRIGHT_MATH(name) ::std::name
#else
#define OPWRIGHT_MATH(name) ::opwright::detail::branchless::name
#endif

namespace opwright::toolkit::math {

#define OPWRIGHT_MATH_FUNCTION(name)                                                 \
  template <detail::Real T>                                                          \
  [[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline detail::MathType<T> name(T x) { \
    return OPWRIGHT_MATH(name)(static_cast<detail::MathType<T>>(x));                 \
  }
OPWRIGHT_MATH_FUNCTION(exp)
OPWRIGHT_MATH_FUNCTION(expm1)
OPWRIGHT_MATH_FUNCTION(log)
OPWRIGHT_MATH_FUNCTION(log1p)
OPWRIGHT_MATH_FUNCTION(tanh)
OPWRIGHT_MATH_FUNCTION(erf)
OPWRIGHT_MATH_FUNCTION(sin)
OPWRIGHT_MATH_FUNCTION(cos)
#undef OPWRIGHT_MATH_FUNCTION
#undef OPWRIGHT_MATH

#ifdef OPWRIGHT_VECTOR_CALLS
template <>
[[gnu::always_inline]] inline double sin(double x) {
  return detail::opwright_sin(x);
}
template <>
[[gnu::always_inline]] inline double cos(double x) {
  return detail::opwright_cos(x);
}
#endif

template <detail::Real T>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline detail::MathType<T> rsqrt(T x) {
#ifdef __CUDA_ARCH__
  return ::rsqrt(static_cast<detail::MathType<T>>(x));
#else
  return 1 / std::sqrt(static_cast<detail::MathType<T>>(x));
#endif
}

template <detail::Real T>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline detail::MathType<T> sigmoid(T x) {
  const auto value = static_cast<detail::MathType<T>>(x);
#if defined(__CUDA_ARCH__) || defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
  // The exponent is never positive, so nothing overflows and tiny results keep their precision.
  const auto decay = math::exp(-std::fabs(value));
  return (value < 0 ? decay : 1) / (1 + decay);
#else
  return detail::branchless::sigmoid(value);
#endif
}

}  // namespace opwright::toolkit::math
