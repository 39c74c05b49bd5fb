// Half, BFloat16 and the float8 types: stored narrow, computed with as float.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/float_format.h"
#include "opwright/core/numeric/host_device.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace opwright {

// Half, BFloat16, Float8_e4m3fn or Float8_e5m2.
template <class T>
concept SmallFloat = requires { T::Format::kFractionBits; };

namespace detail {

template <class T>
concept Real = std::is_arithmetic_v<T> || SmallFloat<T>;

// What a value takes part in arithmetic as.
template <class T>
using Promoted = std::conditional_t<SmallFloat<T>, float, T>;

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): inherited constructors keep their access
template <class Self, class Encoding>
struct SmallFloatBase {
  using Format = Encoding;
  using Bits = typename Format::Bits;

  Bits bits;

  SmallFloatBase() = default;

  // Rounds once, to nearest even, whatever the type of `value`.
  template <Real T>
  OPWRIGHT_HOST_DEVICE SmallFloatBase(T value) : bits(Self::encode(float_for_rounding(value))) {}

  OPWRIGHT_HOST_DEVICE static constexpr Self from_bits(Bits bits) {
    Self value{};
    value.bits = bits;
    return value;
  }

  OPWRIGHT_HOST_DEVICE static Bits encode(float value) { return Format::encode(value); }
  OPWRIGHT_HOST_DEVICE static float decode(Bits code) { return Format::decode(code); }

  OPWRIGHT_HOST_DEVICE operator float() const { return Self::decode(bits); }

  OPWRIGHT_HOST_DEVICE constexpr Self operator-() const { return from_bits(bits ^ Format::kSign); }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace detail

// IEEE binary16.
struct Half : detail::SmallFloatBase<Half, detail::FloatFormat<uint16_t, 5, 10>> {
  using SmallFloatBase::SmallFloatBase;

#ifdef __CUDACC__
  Half() = default;
  OPWRIGHT_HOST_DEVICE Half(__half value) { bits = __half_raw(value).x; }
  OPWRIGHT_HOST_DEVICE operator __half() const { return __half_raw{bits}; }
#endif

#ifdef __CUDA_ARCH__
  // The GPU converts in one instruction, but drops the sign and payload of a NaN.
  __device__ static Bits encode(float value) {
    return value == value ? __half_as_ushort(__float2half_rn(value)) : Format::encode(value);
  }
  __device__ static float decode(Bits code) {
    const float value = __half2float(__ushort_as_half(code));
    return value == value ? value : Format::decode(code);
  }
#endif
};

// The upper half of a float32.
struct BFloat16 : detail::SmallFloatBase<BFloat16, detail::FloatFormat<uint16_t, 8, 7>> {
  using SmallFloatBase::SmallFloatBase;

#ifdef __CUDACC__
  BFloat16() = default;
  OPWRIGHT_HOST_DEVICE BFloat16(__nv_bfloat16 value) { bits = __nv_bfloat16_raw(value).x; }
  OPWRIGHT_HOST_DEVICE operator __nv_bfloat16() const { return __nv_bfloat16_raw{bits}; }
#endif
};

// Has no infinity: anything beyond 448 saturates.
struct Float8_e4m3fn
    : detail::SmallFloatBase<Float8_e4m3fn, detail::FloatFormat<uint8_t, 4, 3, false>> {
  using SmallFloatBase::SmallFloatBase;
};

// The upper half of a float16.
struct Float8_e5m2 : detail::SmallFloatBase<Float8_e5m2, detail::FloatFormat<uint8_t, 5, 2>> {
  using SmallFloatBase::SmallFloatBase;
};

// The conversion to float would give all of these, were CUDA's operators on its own types not an
// equally good match.
#define OPWRIGHT_PROMOTING_OPERATOR(op)                                                \
  template <detail::Real A, detail::Real B>                                            \
    requires(SmallFloat<A> || SmallFloat<B>)                                           \
  OPWRIGHT_HOST_DEVICE inline auto operator op(A a, B b) {                             \
    return static_cast<detail::Promoted<A>>(a) op static_cast<detail::Promoted<B>>(b); \
  }
#define OPWRIGHT_ARITHMETIC_OPERATOR(op)                        \
  OPWRIGHT_PROMOTING_OPERATOR(op)                               \
  template <detail::Real A, detail::Real B>                     \
    requires(SmallFloat<A> || SmallFloat<B>)                    \
  OPWRIGHT_HOST_DEVICE inline A& operator op## = (A & a, B b) { \
    return a = static_cast<A>(a op b);                          \
  }
OPWRIGHT_ARITHMETIC_OPERATOR(+)
OPWRIGHT_ARITHMETIC_OPERATOR(-)
OPWRIGHT_ARITHMETIC_OPERATOR(*)
OPWRIGHT_ARITHMETIC_OPERATOR(/)
OPWRIGHT_PROMOTING_OPERATOR(==)
OPWRIGHT_PROMOTING_OPERATOR(!=)
OPWRIGHT_PROMOTING_OPERATOR(<)
OPWRIGHT_PROMOTING_OPERATOR(<=)
OPWRIGHT_PROMOTING_OPERATOR(>)
OPWRIGHT_PROMOTING_OPERATOR(>=)
#undef OPWRIGHT_ARITHMETIC_OPERATOR
#undef OPWRIGHT_PROMOTING_OPERATOR

}  // namespace opwright

template <opwright::SmallFloat T>
class std::numeric_limits<T> {  // NOLINT(bugprone-std-namespace-modification)
  using Format = typename T::Format;

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool has_infinity = Format::kHasInfinity;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = Format::kFractionBits + 1;

  OPWRIGHT_HOST_DEVICE static constexpr T min() { return T::from_bits(Format::kFraction + 1); }
  OPWRIGHT_HOST_DEVICE static constexpr T max() { return T::from_bits(Format::kMax); }
  OPWRIGHT_HOST_DEVICE static constexpr T lowest() { return -max(); }
  OPWRIGHT_HOST_DEVICE static constexpr T denorm_min() { return T::from_bits(1); }
  OPWRIGHT_HOST_DEVICE static constexpr T infinity() { return T::from_bits(Format::kOverflow); }
  OPWRIGHT_HOST_DEVICE static constexpr T quiet_NaN() { return T::from_bits(Format::kNaN); }
  OPWRIGHT_HOST_DEVICE static constexpr T epsilon() {
    return T::from_bits((Format::kBias - Format::kFractionBits) << Format::kFractionBits);
  }
};
