// Registers of floats and doubles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/float_format.h"
#include "opwright/core/numeric/registers/integers.h"

namespace opwright::OPWRIGHT_ISA::registers {

// In the sum of a double and one of these, the lowest bits count units, or multiples of 2^32.
inline constexpr double kUnits = 0x1.8p52;
inline constexpr double kUpperUnits = 0x1.8p84;
inline constexpr uint64_t kUnitsBits = __builtin_bit_cast(uint64_t, kUnits);
inline constexpr uint64_t kUpperUnitsBits = __builtin_bit_cast(uint64_t, kUpperUnits);

// Each half is exact as a double, so only their sum rounds.
template <bool Signed>
__m256d doubles_from(Longs integers) {
  constexpr uint64_t kBias = Signed ? uint64_t{1} << 31 : 0;
  const auto upper = __m256d((integers >> 32) ^ (kUpperUnitsBits + kBias));
  const auto lower = _mm256_blend_epi32(__m256i(integers), __m256i(Longs{} + kUnitsBits), 0xaa);
  return (upper - (kUpperUnits + 0x1p32 * kBias + kUnits)) + __m256d(lower);
}

// Rounds to odd those integers that a float with `Digits` would round, so that it holds them all.
template <int Digits, class Integer, class Lanes>
Lanes shortened(Lanes integers) {
  using Lane = std::make_unsigned_t<Integer>;
  constexpr Lane kExcess = (Lane{1} << (8 * sizeof(Lane) - Digits)) - 1;
  const Lanes size = std::is_signed_v<Integer> ? integers + (Lane{1} << (Digits - 1)) : integers;
  return opwright::detail::round_to_odd(integers, ~Lanes(size >> Digits == 0) & kExcess);
}

template <class From>
[[gnu::always_inline]] inline __m256d doubles(const From* from) {
  if constexpr (std::is_same_v<From, double>) {
    return read<__m256d>(from);
  } else if constexpr (std::is_same_v<From, float>) {
    return _mm256_cvtps_pd(read<__m128>(from));
  } else if constexpr (std::is_same_v<From, Complex<double>>) {
    return __m256d(
        swap_middle(_mm256_unpacklo_epi64(read<__m256i>(from), read<__m256i>(from + 2))));
  } else if constexpr (std::is_same_v<From, Complex<float>>) {
    return _mm256_cvtps_pd(_mm_shuffle_ps(read<__m128>(from), read<__m128>(from + 2), 0b10001000));
  } else if constexpr (std::is_same_v<From, int32_t>) {
    return _mm256_cvtepi32_pd(read<__m128i>(from));
  } else if constexpr (sizeof(From) == 8) {
    return doubles_from<std::is_signed_v<From>>(read<Longs>(from));
  } else {
    return __m256d(Longs(wrapped<8>(from)) + kUnitsBits) - kUnits;
  }
}

template <class T>
concept HasFloats = std::is_same_v<T, float> || std::is_same_v<T, Complex<float>>;

// With `ForRounding`, they are not the nearest floats, but round to a small float as the source
// does.
template <bool ForRounding = false, class From>
[[gnu::always_inline]] inline __m256 floats(const From* from) {
  if constexpr (std::is_same_v<From, float>) {
    return read<__m256>(from);
  } else if constexpr (std::is_same_v<From, Complex<float>>) {
    return __m256(lower_halves<4>(read<__m256i>(from), read<__m256i>(from + 4)));
  } else if constexpr (sizeof(From) <= 4) {
    auto words = Words(wrapped<4>(from));
    if constexpr (ForRounding && sizeof(From) == 4) words = shortened<24, From>(words);
    if constexpr (std::is_same_v<From, uint32_t>) {
      return _mm256_cvtepi32_ps(__m256i(words >> 16)) * 0x1p16F +
             _mm256_cvtepi32_ps(__m256i(words & 0xffff));
    } else {
      return _mm256_cvtepi32_ps(__m256i(words));
    }
  } else {
    const auto four = [](const From* first) {
      Longs bits;
      if constexpr (std::is_integral_v<From>) {
        bits = Longs(doubles_from<std::is_signed_v<From>>(shortened<53, From>(read<Longs>(first))));
      } else {
        bits = Longs(doubles(first));
      }
      if (ForRounding)
        bits = opwright::detail::round_to_odd(bits, opwright::detail::kDoubleExcessBits);
      return _mm256_cvtpd_ps(__m256d(bits));
    };
    return _mm256_set_m128(four(from + 4), four(from));
  }
}

}  // namespace opwright::OPWRIGHT_ISA::registers
