// The floats that are narrower than float. Unlike the toolkit's, two halves add up to a half.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/small_floats.h"
#include "opwright/toolkit/aten/complex.h"

namespace opwright::aten {

namespace internal {

template <class Native>
struct Narrow {
  using Bits = typename Native::Bits;
  struct from_bits_t {};
  OPWRIGHT_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; }

  Narrow() = default;
  OPWRIGHT_HOST_DEVICE constexpr Narrow(Bits bits, from_bits_t) : x(bits) {}
  OPWRIGHT_HOST_DEVICE Narrow(float value) : x(Native::encode(value)) {}
  OPWRIGHT_HOST_DEVICE operator float() const { return Native::decode(x); }

#ifdef __CUDACC__
  // Were BFloat16's conversion implicit, its calls of intrinsics would be ambiguous.
  static constexpr bool kIsHalf = std::is_same_v<Native, opwright::Half>;
  using Cuda = std::conditional_t<kIsHalf, __half, __nv_bfloat16>;
  OPWRIGHT_HOST_DEVICE Narrow(const Cuda& value)
    requires(sizeof(Bits) == sizeof(Cuda))
      : x(opwright::detail::bit_cast<uint16_t>(value)) {}
  OPWRIGHT_HOST_DEVICE explicit(!kIsHalf) operator Cuda() const
    requires(sizeof(Bits) == sizeof(Cuda))
  {
    return opwright::detail::bit_cast<Cuda>(x);
  }
  friend __device__ Narrow __ldg(const Narrow* address) {
    return {::__ldg(&address->x), from_bits()};
  }
#endif

  Bits x;
};

template <class T>
inline constexpr bool kIsNarrow = false;
template <class Native>
inline constexpr bool kIsNarrow<Narrow<Native>> = true;

template <class A, class B>
concept Mixable = (kIsNarrow<A> && (std::is_same_v<A, B> || std::is_arithmetic_v<B>)) ||
                  (kIsNarrow<B> && std::is_arithmetic_v<A>);

// A float or a double widens a result, and an integer is narrowed.
template <class A, class B>
using Mixed = std::conditional_t<
    std::is_floating_point_v<A> || (kIsNarrow<A> && !std::is_floating_point_v<B>), A, B>;
template <class A, class B>
using Wide = std::conditional_t<std::is_same_v<Mixed<A, B>, double>, double, float>;

#define OPWRIGHT_ATEN_COMPARISON(op)                                 \
  template <class A, class B>                                        \
    requires Mixable<A, B>                                           \
  OPWRIGHT_HOST_DEVICE bool operator op(A a, B b) {                  \
    return static_cast<Wide<A, B>>(a) op static_cast<Wide<A, B>>(b); \
  }
#define OPWRIGHT_ATEN_ARITHMETIC(op)                                  \
  template <class A, class B>                                         \
    requires Mixable<A, B>                                            \
  OPWRIGHT_HOST_DEVICE Mixed<A, B> operator op(A a, B b) {            \
    using Result = Mixed<A, B>;                                       \
    return static_cast<Wide<A, B>>(static_cast<Result>(a))            \
        op static_cast<Wide<A, B>>(static_cast<Result>(b));           \
  }                                                                   \
  template <class Native>                                             \
  OPWRIGHT_HOST_DEVICE Narrow<Native>& operator op## =                \
      (Narrow<Native> & a, std::type_identity_t<Narrow<Native>> b) {  \
    return a = a op b;                                                \
  }                                                                   \
  template <class A, class Native>                                    \
    requires std::is_floating_point_v<A>                              \
  OPWRIGHT_HOST_DEVICE A& operator op## = (A & a, Narrow<Native> b) { \
    return a = a op b;                                                \
  }
OPWRIGHT_ATEN_ARITHMETIC(+)
OPWRIGHT_ATEN_ARITHMETIC(-)
OPWRIGHT_ATEN_ARITHMETIC(*)
OPWRIGHT_ATEN_ARITHMETIC(/)
OPWRIGHT_ATEN_COMPARISON(==)
OPWRIGHT_ATEN_COMPARISON(!=)
OPWRIGHT_ATEN_COMPARISON(<)
OPWRIGHT_ATEN_COMPARISON(<=)
OPWRIGHT_ATEN_COMPARISON(>)
OPWRIGHT_ATEN_COMPARISON(>=)
#undef OPWRIGHT_ATEN_ARITHMETIC
#undef OPWRIGHT_ATEN_COMPARISON

template <class Native>
OPWRIGHT_HOST_DEVICE Narrow<Native> operator-(Narrow<Native> a) {
  return -static_cast<float>(a);
}

}  // namespace internal

using Half = internal::Narrow<opwright::Half>;
using BFloat16 = internal::Narrow<opwright::BFloat16>;
using Float8_e4m3fn = internal::Narrow<opwright::Float8_e4m3fn>;
using Float8_e5m2 = internal::Narrow<opwright::Float8_e5m2>;

template <class T>
using opmath_type = std::conditional_t<internal::kIsNarrow<T>, float, T>;

// The CPU sums floats in double.
template <class T, bool on_cuda>
using acc_type = std::conditional_t<
    std::is_integral_v<T>, std::conditional_t<std::is_same_v<T, bool>, bool, int64_t>,
    std::conditional_t<!on_cuda && std::is_same_v<T, float>, double,
                       std::conditional_t<!on_cuda && std::is_same_v<T, complex<float>>,
                                          complex<double>, opmath_type<T>>>>;

}  // namespace opwright::aten

template <class Native>
class std::numeric_limits<
    opwright::aten::internal::Narrow<Native>>  // NOLINT(bugprone-std-namespace-modification)
    : public std::numeric_limits<Native> {
  using Limits = std::numeric_limits<Native>;
  using T = opwright::aten::internal::Narrow<Native>;

 public:
#define OPWRIGHT_ATEN_LIMIT(name) \
  OPWRIGHT_HOST_DEVICE static constexpr T name() { return {Limits::name().bits, T::from_bits()}; }
  OPWRIGHT_ATEN_LIMIT(min)
  OPWRIGHT_ATEN_LIMIT(max)
  OPWRIGHT_ATEN_LIMIT(lowest)
  OPWRIGHT_ATEN_LIMIT(denorm_min)
  OPWRIGHT_ATEN_LIMIT(infinity)
  OPWRIGHT_ATEN_LIMIT(quiet_NaN)
  OPWRIGHT_ATEN_LIMIT(epsilon)
#undef OPWRIGHT_ATEN_LIMIT
};

#define C10_HOST_DEVICE OPWRIGHT_HOST_DEVICE
#ifdef __CUDACC__
#define C10_DEVICE __device__
#else
#define C10_DEVICE
#endif
