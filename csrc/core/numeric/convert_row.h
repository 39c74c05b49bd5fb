// Casts a contiguous run of elements at full vector speed. Only for `.isa.cpp` sources.
//
// The compiler vectorises most casts by itself. Written out here are those that go through the
// float16 instructions, which it does not use.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "opwright/core/numeric/convert.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace opwright::OPWRIGHT_ISA {

template <class T, int Lanes>
using Vector [[gnu::vector_size(sizeof(T) * Lanes)]] = T;

#ifdef __F16C__
namespace f16c {

// A block is one register of 16-bit codes, or two of floats.
#ifdef __AVX512F__
inline constexpr int kBlock = 32;
#else
inline constexpr int kBlock = 16;
#endif

using Floats = Vector<float, kBlock / 2>;
using Halves = Vector<int16_t, kBlock / 2>;
using Codes = Vector<int16_t, kBlock>;
using Bytes = Vector<int8_t, kBlock>;

// The masked forms, with every lane on, spare GCC 12's false warnings about the plain ones.
#ifdef __AVX512F__
inline Floats widen(Halves halves) { return _mm512_maskz_cvtph_ps(-1, __m256i(halves)); }
inline Halves narrow(Floats floats) { return Halves(_mm512_maskz_cvtps_ph(-1, floats, 0)); }
inline Codes sign_extend(Bytes bytes) { return Codes(_mm512_cvtepi8_epi16(__m256i(bytes))); }
inline Bytes truncate(Codes codes) { return __builtin_convertvector(codes, Bytes); }
inline Codes join(Halves low, Halves high) {
  return Codes(
      _mm512_maskz_inserti64x4(-1, _mm512_castsi256_si512(__m256i(low)), __m256i(high), 1));
}
#else
inline Floats widen(Halves halves) { return _mm256_cvtph_ps(__m128i(halves)); }
inline Halves narrow(Floats floats) { return Halves(_mm256_cvtps_ph(floats, 0)); }
inline Codes sign_extend(Bytes bytes) { return Codes(_mm256_cvtepi8_epi16(__m128i(bytes))); }
inline Bytes truncate(Codes codes) {
  const auto all = __m256i(codes);
  return Bytes(_mm_packus_epi16(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
}
inline Codes join(Halves low, Halves high) {
  return Codes(_mm256_set_m128i(__m128i(high), __m128i(low)));
}
#endif

template <class V>
V read(const void* address) {
  V vector;
  std::memcpy(&vector, address, sizeof(V));
  return vector;
}

template <class V>
void write(void* address, V vector) {
  std::memcpy(address, &vector, sizeof(V));
}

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
    const auto words = read<Vector<uint32_t, kBlock / 2>>(floats);
    return narrow(Floats(opwright::detail::round_to_odd(words, kExcess)) * (1 / kScale<Float8>));
  };
  const Codes halves = join(to_halves(from), to_halves(from + kBlock / 2));
  const Codes magnitude = halves & 0x7fff;
  const Codes kept = magnitude >> kShift<Float8>;
  const Codes limit = Codes{} + int16_t{Format::kOverflow << kShift<Float8>};
  const Codes capped = magnitude < limit ? magnitude : limit;
  constexpr int16_t kNudge = (1 << (kShift<Float8> - 1)) - 1;
  // The cap is a whole code, so the nudge cannot carry it further.
  const Codes rounded = (capped + kNudge + (kept & 1)) >> kShift<Float8>;
  const Codes nan = (kept & int16_t{Format::kFraction}) | int16_t{Format::kNaN};
  write(to, truncate((magnitude > kHalfInfinity ? nan : rounded) | ((halves >> 8) & 0x80)));
}

}  // namespace f16c
#endif

// `to[i] = convert<To>(from[i])` for `count` elements. The two runs do not overlap.
template <class To, class From>
void convert_row(To* __restrict to, const From* __restrict from, int64_t count) {
#ifdef __F16C__
  if constexpr (requires { f16c::convert_block(to, from); }) {
    if (const int64_t last = count - f16c::kBlock; last >= 0) {
#pragma GCC unroll 2
      for (int64_t i = 0; i < last; i += f16c::kBlock) f16c::convert_block(to + i, from + i);
      f16c::convert_block(to + last, from + last);
      return;
    }
  }
#endif
  for (int64_t i = 0; i < count; ++i) to[i] = convert<To>(load<From>(from + i));
}

}  // namespace opwright::OPWRIGHT_ISA
