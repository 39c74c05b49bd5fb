// The casts of casts.h again, in AVX-512's registers, for the sources that it converts or narrows
// in fewer steps. Only for the AVX-512 copies of `.isa.cpp` sources.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/core/numeric/convert_block.h"
#include "opwright/core/numeric/registers/casts.h"

namespace opwright::OPWRIGHT_ISA::wide {

using registers::HasFloats;

inline __m512i join(__m256i low, __m256i high) {
  return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

// The lower half of each lane, where a half is `Size` bytes.
template <int Size>
__m512i lower_halves(__m512i low, __m512i high) {
  const auto every_second = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
  if constexpr (Size == 8) {
    return _mm512_permutex2var_epi64(low, every_second, high);
  } else if constexpr (Size == 4) {
    const auto places =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(low, places, high);
  } else {
    return __m512i(blocks::halves_at<0>(blocks::Words(low), blocks::Words(high)));
  }
}

// A register of the elements, or of their real parts.
template <class From>
__m512i reals(const From* from) {
  if constexpr (is_complex_v<From>) {
    return lower_halves<sizeof(From) / 2>(read<__m512i>(from),
                                          read<__m512i>(from + 64 / sizeof(From)));
  } else {
    return read<__m512i>(from);
  }
}

template <class From>
__m512d doubles(const From* from) {
  if constexpr (std::is_same_v<From, float>) return _mm512_cvtps_pd(read<__m256>(from));
  if constexpr (std::is_same_v<From, int32_t>) return _mm512_cvtepi32_pd(read<__m256i>(from));
  if constexpr (std::is_same_v<From, uint32_t>) return _mm512_cvtepu32_pd(read<__m256i>(from));
  if constexpr (std::is_same_v<From, int64_t>) return _mm512_cvtepi64_pd(reals(from));
  if constexpr (std::is_same_v<From, uint64_t>) return _mm512_cvtepu64_pd(reals(from));
  if constexpr (std::is_same_v<From, Complex<float>>) {
    return _mm512_cvtps_pd(__m256(_mm512_cvtepi64_epi32(read<__m512i>(from))));
  }
  return __m512d(reals(from));
}

template <class From, int Rounding = _MM_FROUND_CUR_DIRECTION>
__m512 floats(const From* from) {
  if constexpr (HasFloats<From>) {
    return __m512(reals(from));
  } else if constexpr (sizeof(From) == 4) {
    return std::is_signed_v<From> ? _mm512_cvt_roundepi32_ps(reals(from), Rounding)
                                  : _mm512_cvt_roundepu32_ps(reals(from), Rounding);
  } else {
    const auto eight = [](const From* first) {
      return __m256i(!std::is_integral_v<From> ? _mm512_cvtpd_ps(__m512d(reals(first)))
                     : std::is_signed_v<From>  ? _mm512_cvt_roundepi64_ps(reals(first), Rounding)
                                               : _mm512_cvt_roundepu64_ps(reals(first), Rounding));
    };
    return __m512(join(eight(from), eight(from + 8)));
  }
}

// Integers rounded to odd, so that they round to a small float as the integers themselves do: of
// the floats on either side, the one whose last bit is set.
template <class From>
__m512 floats_for_rounding(const From* from) {
  const auto below = __m512i(floats<From, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC>(from));
  const auto above = __m512i(floats<From, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC>(from));
  return __m512(
      _mm512_mask_mov_epi32(above, _mm512_test_epi32_mask(below, _mm512_set1_epi32(1)), below));
}

// Truncated and saturated, in lanes of at least four bytes. What does not fit converts to the
// lowest signed integer or the highest unsigned one, and so does a NaN, which a minimum or a
// maximum passes on if it is the second operand. The lower bytes of the lowest int32 are zero.
template <class To, class From>
[[gnu::always_inline]] inline __m512i saturated(const From* from) {
  using Limits = std::numeric_limits<To>;
  if constexpr (sizeof(To) == 8) {
    const __m512d values = doubles(from);
    if constexpr (!Limits::is_signed) {
      return _mm512_maskz_cvttpd_epu64(_mm512_cmp_pd_mask(values, __m512d{}, _CMP_GT_OQ), values);
    } else {
      const auto is_number = _mm512_cmp_pd_mask(values, values, _CMP_ORD_Q);
      const auto is_large = _mm512_cmp_pd_mask(values, _mm512_set1_pd(0x1p63), _CMP_GE_OQ);
      return _mm512_mask_mov_epi64(_mm512_maskz_cvttpd_epi64(is_number, values), is_large,
                                   _mm512_set1_epi64(Limits::max()));
    }
  } else if constexpr (HasFloats<From>) {
    const __m512 values = floats(from);
    if constexpr (sizeof(To) < 4) {
      const __m512 raised = _mm512_max_ps(_mm512_set1_ps(Limits::min()), values);
      return _mm512_cvttps_epi32(_mm512_min_ps(_mm512_set1_ps(Limits::max()), raised));
    } else if constexpr (!Limits::is_signed) {
      return _mm512_maskz_cvttps_epu32(_mm512_cmp_ps_mask(values, __m512{}, _CMP_GT_OQ), values);
    } else {
      const auto is_number = _mm512_cmp_ps_mask(values, values, _CMP_ORD_Q);
      const auto is_large = _mm512_cmp_ps_mask(values, _mm512_set1_ps(0x1p31F), _CMP_GE_OQ);
      return _mm512_mask_mov_epi32(_mm512_maskz_cvttps_epi32(is_number, values), is_large,
                                   _mm512_set1_epi32(Limits::max()));
    }
  } else {
    const auto eight = [](__m512d values) {
      const __m512d lowered = _mm512_min_pd(_mm512_set1_pd(Limits::max()), values);
      if constexpr (sizeof(To) < 4) {
        return _mm512_cvttpd_epi32(_mm512_max_pd(_mm512_set1_pd(Limits::min()), lowered));
      } else if constexpr (!Limits::is_signed) {
        return _mm512_maskz_cvttpd_epu32(_mm512_cmp_pd_mask(values, __m512d{}, _CMP_GT_OQ), values);
      } else {
        return _mm512_maskz_cvttpd_epi32(_mm512_cmp_pd_mask(values, values, _CMP_ORD_Q), lowered);
      }
    };
    return join(eight(doubles(from)), eight(doubles(from + 8)));
  }
}

// Values of `To`, in lanes of `Size` bytes.
template <class To, int Size = sizeof(To), class From>
[[gnu::always_inline]] inline __m512i filled_with(const From* from) {
  constexpr int kConvertedSize = std::is_integral_v<From> ? sizeof(From) : 4;
  if constexpr (std::is_same_v<To, float>) {
    return __m512i(floats(from));
  } else if constexpr (std::is_same_v<To, double>) {
    return __m512i(doubles(from));
  } else if constexpr (Size < kConvertedSize) {
    return lower_halves<Size>(filled_with<To, 2 * Size>(from),
                              filled_with<To, 2 * Size>(from + 32 / Size));
  } else if constexpr (std::is_integral_v<From>) {
    return reals(from);
  } else {
    return saturated<To>(from);
  }
}

// Those that start from fewer bytes, or only widen an integer, wait on their stores alone.
template <class To, class From>
concept Castable = registers::Plain<To> && registers::Plain<From> && !std::is_same_v<To, bool> &&
                   (std::is_integral_v<To> && std::is_integral_v<From> ? sizeof(To) < sizeof(From)
                                                                       : sizeof(From) >= 4);

// `Count` is a multiple of 32.
template <int Count, class To, class From>
[[gnu::always_inline]] inline void convert_all(To* to, const From* from) {
  constexpr int kLanes = 64 / sizeof(To);
  if constexpr (sizeof(To) == 1) {
    for (int k = 0; k < Count; k += 32) {
      write(to + k, _mm512_cvtepi16_epi8(filled_with<To, 2>(from + k)));
    }
  } else if constexpr (!is_complex_v<To>) {
    for (int k = 0; k < Count; k += kLanes) write(to + k, filled_with<To>(from + k));
  } else if constexpr (is_complex_v<From>) {
    convert_all<2 * Count>(reinterpret_cast<typename To::value_type*>(to),
                           reinterpret_cast<const typename From::value_type*>(from));
  } else {
    const auto spread = [](__m256i parts) {
      return sizeof(To) == 8
                 ? _mm512_cvtepu32_epi64(parts)
                 : _mm512_maskz_permutexvar_epi64(0x55, _mm512_setr_epi64(0, 0, 1, 0, 2, 0, 3, 0),
                                                  _mm512_castsi256_si512(parts));
    };
    for (int k = 0; k < Count; k += 2 * kLanes) {
      const __m512i parts = filled_with<typename To::value_type>(from + k);
      write(to + k, spread(_mm512_castsi512_si256(parts)));
      write(to + k + kLanes, spread(_mm512_extracti64x4_epi64(parts, 1)));
    }
  }
}

}  // namespace opwright::OPWRIGHT_ISA::wide
