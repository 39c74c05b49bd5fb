// Vector casts to and from small floats, with the same bits as `convert`. Only for the AVX2 and
// AVX-512 copies of `.isa.cpp` sources.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/numeric/vector.h"

namespace opwright::OPWRIGHT_ISA::blocks {

// A block is one register of 16-bit codes, or two of floats.
#ifdef __AVX512F__
inline constexpr int kBlock = 32;
#else
inline constexpr int kBlock = 16;
#endif

using Floats = Vector<float, kBlock / 2>;
using Words = Vector<uint32_t, kBlock / 2>;
using Halves = Vector<int16_t, kBlock / 2>;
using Codes = Vector<int16_t, kBlock>;
using Bytes = Vector<int8_t, kBlock>;

#ifdef __AVX512F__
inline Floats widen(Halves halves) { return _mm512_cvtph_ps(__m256i(halves)); }
inline Halves narrow(Floats floats) { return Halves(_mm512_maskz_cvtps_ph(-1, floats, 0)); }
inline Codes sign_extend(Bytes bytes) { return Codes(_mm512_cvtepi8_epi16(__m256i(bytes))); }
inline Codes smaller(Codes codes, int16_t limit) { return codes < limit ? codes : limit; }
inline Bytes truncate(Codes codes) { return __builtin_convertvector(codes, Bytes); }
inline Codes join(Halves low, Halves high) {
  return Codes(_mm512_inserti64x4(_mm512_castsi256_si512(__m256i(low)), __m256i(high), 1));
}
// The lower (0) or upper (1) half of each word.
template <int16_t Which>
Codes halves_at(Words low, Words high) {
  const Codes places{0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                     32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62};
  return Codes(_mm512_permutex2var_epi16(__m512i(low), __m512i(places + Which), __m512i(high)));
}
inline Codes upper_halves(Words low, Words high) { return halves_at<1>(low, high); }
#else
inline Floats widen(Halves halves) { return _mm256_cvtph_ps(__m128i(halves)); }
inline Halves narrow(Floats floats) { return Halves(_mm256_cvtps_ph(floats, 0)); }
inline Codes sign_extend(Bytes bytes) { return Codes(_mm256_cvtepi8_epi16(__m128i(bytes))); }
inline Bytes truncate(Codes codes) {
  const auto all = __m256i(codes);
  return Bytes(_mm_packus_epi16(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
}
inline Codes smaller(Codes codes, int16_t limit) {
  return Codes(_mm256_min_epi16(__m256i(codes), _mm256_set1_epi16(limit)));
}
inline Codes join(Halves low, Halves high) {
  return Codes(_mm256_set_m128i(__m128i(high), __m128i(low)));
}
inline Codes upper_halves(Words low, Words high) {
  const __m256i mixed = _mm256_packus_epi32(__m256i(low >> 16), __m256i(high >> 16));
  return Codes(_mm256_permute4x64_epi64(mixed, _MM_SHUFFLE(3, 1, 2, 0)));
}
#endif

// A float8 code moved up by kShift is the float16 code of its value divided by kScale.
template <class Float8>
inline constexpr int kShift = Half::Format::kFractionBits - Float8::Format::kFractionBits;
template <class Float8>
inline constexpr float kScale = 1 << (Half::Format::kBias - Float8::Format::kBias);
inline constexpr int16_t kHalfInfinity = Half::Format::kOverflow;

inline void convert_block(float* to, const Half* from) {
  for (const int i : {0, kBlock / 2}) write(to + i, widen(read<Halves>(from + i)));
}

inline void convert_block(Half* to, const float* from) {
  for (const int i : {0, kBlock / 2}) write(to + i, narrow(read<Floats>(from + i)));
}

inline void convert_block(BFloat16* to, const float* from) {
  const auto rounded = [](const float* floats) {
    const auto words = read<Words>(floats);
    const auto is_nan = Floats(words) != Floats(words);  // NOLINT(misc-redundant-expression)
    return is_nan ? words | opwright::detail::kFloatQuietBit : words + 0x7fff + ((words >> 16) & 1);
  };
  write(to, upper_halves(rounded(from), rounded(from + kBlock / 2)));
}

template <SmallFloat Float8>
  requires(sizeof(Float8) == 1)
void convert_block(float* to, const Float8* from) {
  const Codes codes = sign_extend(read<Bytes>(from));
  Codes halves = codes << kShift<Float8>;
  if constexpr (!Float8::Format::kHasInfinity) {
    // The top exponent bit holds a copy of the sign. It must be set for NaN and for nothing else.
    constexpr int16_t kTopBit = 0x4000;
    halves ^= (halves + (1 << kShift<Float8>)) & kTopBit;
  }
  const auto* parts = reinterpret_cast<const char*>(&halves);
  for (const int i : {0, kBlock / 2}) {
    write(to + i, widen(read<Halves>(parts + 2 * i)) * kScale<Float8>);
  }
}

template <SmallFloat Float8>
  requires(sizeof(Float8) == 1)
void convert_block(Float8* to, const float* from) {
  using Format = typename Float8::Format;
  // With only two bits to spare, the step to float16 is exact wherever it matters.
  const auto to_halves = [](const float* floats) {
    constexpr uint32_t kExcess = (1U << (Format::kDroppedBits - 2)) - 1;
    const auto words = read<Words>(floats);
    return narrow(Floats(opwright::detail::round_to_odd(words, kExcess)) * (1 / kScale<Float8>));
  };
  const Codes halves = join(to_halves(from), to_halves(from + kBlock / 2));
  const Codes magnitude = halves & 0x7fff;
  const Codes kept = magnitude >> kShift<Float8>;
  const Codes capped = smaller(magnitude, Format::kOverflow << kShift<Float8>);
  constexpr int16_t kNudge = (1 << (kShift<Float8> - 1)) - 1;
  // The cap is a whole code, so the nudge cannot carry it further.
  const Codes rounded = (capped + kNudge + (kept & 1)) >> kShift<Float8>;
  // A NaN, already made quiet, has been capped like a number. Subtracting a true mask adds one.
  const Codes is_nan = magnitude > kHalfInfinity;
  const Codes codes = Format::kHasInfinity ? rounded | (kept & is_nan) : rounded - is_nan;
  write(to, truncate(codes | ((halves >> 8) & 0x80)));
}

inline void convert_block(Half* to, const double* from) {
  constexpr int kLanes = 8;
  // A lower word matters only in being zero or not. Replacing it by 0 or +-2^30 keeps that, and
  // makes the step to float exact.
  const auto to_floats = [](const double* doubles) {
    const auto words = read<__m256i>(doubles);
    const __m256i marks = _mm256_sign_epi32(_mm256_set1_epi32(1 << 30), words);
    return _mm256_cvtpd_ps(__m256d(_mm256_blend_epi32(words, marks, 0b01010101)));
  };
  for (int i = 0; i < kBlock; i += kLanes) {
    const __m256 floats = _mm256_set_m128(to_floats(from + i + kLanes / 2), to_floats(from + i));
    write(to + i, _mm256_cvtps_ph(floats, 0));
  }
}

}  // namespace opwright::OPWRIGHT_ISA::blocks
