// Registers of integers from floats, which truncate and saturate.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/registers/floats.h"

namespace opwright::OPWRIGHT_ISA::registers {

template <class Lanes>
Lanes without_nan(Lanes values) {
  const auto is_number = values == values;  // NOLINT(misc-redundant-expression)
  return Lanes(__m256i(values) & __m256i(is_number));
}

// Rounds towards zero. NaN gives zero, as a maximum drops one that is its first operand.
inline __m256d whole_between(__m256d values, double lowest, double highest) {
  if (lowest < 0) values = without_nan(values);
  values = _mm256_min_pd(_mm256_max_pd(values, _mm256_set1_pd(lowest)), _mm256_set1_pd(highest));
  return _mm256_round_pd(values, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

// Keeps floats within the range of `To`, but for what `packed` sees to. A minimum or maximum passes
// on a NaN that is its second operand, and that converts to the lowest int32.
template <class To>
__m256 limited(__m256 values) {
  using Limits = std::numeric_limits<To>;
  if (Limits::is_signed) values = _mm256_max_ps(_mm256_set1_ps(Limits::min()), values);
  return _mm256_min_ps(_mm256_set1_ps(Limits::max()), values);
}

template <class To>
__m256d limited(__m256d values) {
  using Limits = std::numeric_limits<To>;
  if (Limits::is_signed) values = _mm256_max_pd(_mm256_set1_pd(Limits::min()), values);
  return _mm256_min_pd(_mm256_set1_pd(Limits::max()), values);
}

// Narrows to one or two bytes the lanes of int32 that `eight(0)`, `eight(8)` and so on give. The
// lowest int32 becomes zero, as does any negative one if `To` is unsigned. The rest must fit.
template <class To, class Eight>
[[gnu::always_inline]] inline __m256i packed(Eight eight) {
  constexpr bool kSigned = std::is_signed_v<To>;
  if constexpr (sizeof(To) == 2) {
    return kSigned ? lower_halves<2>(eight(0), eight(8))
                   : swap_middle(_mm256_packus_epi32(eight(0), eight(8)));
  } else {
    const __m256i mask = _mm256_set1_epi16(kSigned ? 0xff : -1);
    const __m256i low = _mm256_packs_epi32(eight(0), eight(8)) & mask;
    const __m256i high = _mm256_packs_epi32(eight(16), eight(24)) & mask;
    return _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
}

// Eight lanes of int32, from floats or doubles that have been through `prepare`.
template <class From, class Prepare>
[[gnu::always_inline]] inline __m256i truncated(const From* from, Prepare prepare) {
  if constexpr (HasFloats<From>) {
    return _mm256_cvttps_epi32(prepare(floats(from)));
  } else {
    return _mm256_set_m128i(_mm256_cvttpd_epi32(prepare(doubles(from + 4))),
                            _mm256_cvttpd_epi32(prepare(doubles(from))));
  }
}

// Floats or complex numbers as integers.
template <class To, class From>
[[gnu::always_inline]] inline __m256i saturated(const From* from) {
  constexpr bool kSigned = std::is_signed_v<To>;
  if constexpr (sizeof(To) <= 2) {
    return packed<To>([from](int k) {
      return truncated(from + k, [](auto values) { return limited<To>(values); });
    });
  } else if constexpr (sizeof(To) == 8) {
    // The end of the range comes out as one more than the highest. Adding a true mask subtracts
    // one.
    constexpr double kEnd = kSigned ? 0x1p63 : 0x1p64;
    const __m256d whole = whole_between(doubles(from), kSigned ? -kEnd : 0, kEnd);
    const __m256d upper = whole + kUpperUnits;
    const __m256d lower = whole - (upper - (kUpperUnits + kUnits));
    return __m256i((Longs(upper) << 32) + (Longs(lower) - kUnitsBits) + Longs(whole == kEnd));
  } else if constexpr (kSigned && HasFloats<From>) {
    // Whatever does not fit converts to the lowest int32, which is the highest inverted.
    const __m256 values = without_nan(floats(from));
    return _mm256_cvttps_epi32(values) ^ __m256i(values >= 0x1p31F);
  } else if constexpr (kSigned) {
    return truncated(from, [](__m256d values) {
      return _mm256_min_pd(without_nan(values), _mm256_set1_pd(INT32_MAX));
    });
  } else if constexpr (HasFloats<From>) {
    const __m256 values = _mm256_max_ps(floats(from), __m256{});
    const __m256i small = _mm256_cvttps_epi32(values);
    const __m256i rest = _mm256_cvttps_epi32(values - 0x1p31F) & _mm256_srai_epi32(small, 31);
    return small | rest | __m256i(values >= 0x1p32F);
  } else {
    return lower_halves<4>(__m256i(whole_between(doubles(from), 0, UINT32_MAX) + kUnits),
                           __m256i(whole_between(doubles(from + 4), 0, UINT32_MAX) + kUnits));
  }
}

}  // namespace opwright::OPWRIGHT_ISA::registers
