// Registers of integers from integers, and of masks from anything.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/vector.h"

namespace opwright::OPWRIGHT_ISA::registers {

inline constexpr int kBytes = 32;
using Words = Vector<uint32_t, 8>;
using Longs = Vector<uint64_t, 4>;

// Packing works within each half of a register, which leaves the middle quarters swapped.
inline __m256i swap_middle(__m256i quarters) {
  return _mm256_permute4x64_epi64(quarters, _MM_SHUFFLE(3, 1, 2, 0));
}

// The lower half of each lane, where a half is `Size` bytes.
template <int Size>
__m256i lower_halves(__m256i low, __m256i high) {
  if constexpr (Size == 4) {
    return swap_middle(__m256i(_mm256_shuffle_ps(__m256(low), __m256(high), 0b10001000)));
  } else if constexpr (Size == 2) {
    const __m256i mask = _mm256_set1_epi32(0xffff);
    return swap_middle(_mm256_packus_epi32(low & mask, high & mask));
  } else {
    const __m256i mask = _mm256_set1_epi16(0xff);
    return swap_middle(_mm256_packus_epi16(low & mask, high & mask));
  }
}

// Integers or bools, in lanes of `Size` bytes.
template <int Size, class From>
[[gnu::always_inline]] inline __m256i wrapped(const From* from) {
  constexpr bool kIsBool = std::is_same_v<From, bool>;
  if constexpr (Size < sizeof(From)) {
    return lower_halves<Size>(wrapped<2 * Size>(from), wrapped<2 * Size>(from + kBytes / Size / 2));
  } else if constexpr (Size == sizeof(From)) {
    const auto all = read<__m256i>(from);
    return kIsBool ? _mm256_min_epu8(all, _mm256_set1_epi8(1)) : all;
  } else {
    constexpr int kGrowth = Size / sizeof(From);
    __m128i few = kGrowth == 2   ? read<__m128i>(from)
                  : kGrowth == 4 ? _mm_loadu_si64(from)
                                 : _mm_cvtsi32_si128(read<int32_t>(from));
    if constexpr (kIsBool) few = _mm_min_epu8(few, _mm_set1_epi8(1));
    constexpr bool kSigned = std::is_signed_v<From>;
    if constexpr (Size == 2) {
      return kSigned ? _mm256_cvtepi8_epi16(few) : _mm256_cvtepu8_epi16(few);
    } else if constexpr (Size == 4 && kGrowth == 4) {
      return kSigned ? _mm256_cvtepi8_epi32(few) : _mm256_cvtepu8_epi32(few);
    } else if constexpr (Size == 4) {
      return kSigned ? _mm256_cvtepi16_epi32(few) : _mm256_cvtepu16_epi32(few);
    } else if constexpr (kGrowth == 8) {
      return kSigned ? _mm256_cvtepi8_epi64(few) : _mm256_cvtepu8_epi64(few);
    } else if constexpr (kGrowth == 4) {
      return kSigned ? _mm256_cvtepi16_epi64(few) : _mm256_cvtepu16_epi64(few);
    } else {
      return kSigned ? _mm256_cvtepi32_epi64(few) : _mm256_cvtepu32_epi64(few);
    }
  }
}

// Lanes of `Size` bytes, with all bits set where the element is zero.
template <int Size, class From>
[[gnu::always_inline]] inline __m256i zeros(const From* from) {
  if constexpr (Size < sizeof(From) && Size < 8) {
    const __m256i low = zeros<2 * Size>(from);
    const __m256i high = zeros<2 * Size>(from + kBytes / Size / 2);
    return swap_middle(_mm256_packs_epi16(low, high));
  } else {
    auto bits = read<__m256i>(from);
    if constexpr (sizeof(From) == 16) {
      const auto more = read<__m256i>(from + 2);
      bits = swap_middle(_mm256_unpacklo_epi64(bits, more) | _mm256_unpackhi_epi64(bits, more));
    }
    if constexpr (!std::is_integral_v<From>) {
      constexpr uint64_t kSignless = std::is_same_v<From, Complex<float>> ? 4 : Size;
      constexpr uint64_t kLowestBits = ~uint64_t{0} / (~uint64_t{0} >> (64 - 8 * kSignless));
      bits = __m256i(Longs(bits) & ~(kLowestBits << (8 * kSignless - 1)));
    }
    return Size == 1   ? _mm256_cmpeq_epi8(bits, __m256i{})
           : Size == 2 ? _mm256_cmpeq_epi16(bits, __m256i{})
           : Size == 4 ? _mm256_cmpeq_epi32(bits, __m256i{})
                       : _mm256_cmpeq_epi64(bits, __m256i{});
  }
}

}  // namespace opwright::OPWRIGHT_ISA::registers
