// Vector casts among bools, integers, floats and complex numbers, with the same bits as `convert`.
// Only for the AVX2 and AVX-512 copies of `.isa.cpp` sources.
//
// Each function in this folder fills one register from as many elements as that takes, of any
// type. A narrow register is packed from wider ones, so a few steps make up every pair.
#pragma once

#include <type_traits>

#include "opwright/core/numeric/registers/saturation.h"
#include "opwright/core/numeric/small_floats.h"

namespace opwright::OPWRIGHT_ISA::registers {

template <class To, class From>
[[gnu::always_inline]] inline __m256i filled_with(const From* from) {
  if constexpr (std::is_same_v<To, bool>) {
    return _mm256_andnot_si256(zeros<1>(from), _mm256_set1_epi8(1));
  } else if constexpr (std::is_same_v<To, float>) {
    return __m256i(floats(from));
  } else if constexpr (std::is_same_v<To, double>) {
    return __m256i(doubles(from));
  } else if constexpr (std::is_integral_v<From>) {
    return wrapped<sizeof(To)>(from);
  } else {
    return saturated<To>(from);
  }
}

template <class T>
concept Plain = is_complex_v<T> || (std::is_arithmetic_v<T> && sizeof(T) <= 8);

template <class To, class From>
concept Castable = (Plain<To> && Plain<From>) || (std::is_same_v<To, bool> && SmallFloat<From>);

// `Count` is a multiple of kBytes.
template <int Count, class To, class From>
[[gnu::always_inline]] inline void convert_all(To* to, const From* from) {
  constexpr int kLanes = kBytes / sizeof(To);
  if constexpr (!is_complex_v<To>) {
    for (int k = 0; k < Count; k += kLanes) write(to + k, filled_with<To>(from + k));
  } else if constexpr (is_complex_v<From>) {
    using Part = typename To::value_type;
    convert_all<2 * Count>(reinterpret_cast<Part*>(to),
                           reinterpret_cast<const typename From::value_type*>(from));
  } else {
    constexpr bool kWide = sizeof(To) == 16;
    for (int k = 0; k < Count; k += 2 * kLanes) {
      const __m256i parts = swap_middle(filled_with<typename To::value_type>(from + k));
      const __m256i zero{};
      write(to + k,
            kWide ? _mm256_unpacklo_epi64(parts, zero) : _mm256_unpacklo_epi32(parts, zero));
      write(to + k + kLanes,
            kWide ? _mm256_unpackhi_epi64(parts, zero) : _mm256_unpackhi_epi32(parts, zero));
    }
  }
}

}  // namespace opwright::OPWRIGHT_ISA::registers
