#include "opwright/ops/quantized/affine_rows.h"

#include "opwright/core/numeric/convert_row.h"

namespace opwright::OPWRIGHT_ISA {
namespace {

#ifdef __AVX2__

using namespace registers;

// Each step gives what `Affine::apply` does, in fewer operations than a compiler finds.
template <class Integer>
void affine_step(Integer* to, const float* from, Affine affine) {
  if constexpr (sizeof(Integer) == 1) {
    const float inverse = 1 / static_cast<float>(affine.scale);
    const auto origin = static_cast<float>(affine.zero_point);
    write(to, packed<Integer>([=](int k) {
            const __m256 level = without_nan(floats(from + k) * inverse) + origin;
            return _mm256_cvtps_epi32(limited<Integer>(level));
          }));
  } else {
    for (int k = 0; k < steps::kStep; ++k) to[k] = affine.apply<Integer>(from[k]);
  }
}

// Whether a step's distances from the zero point all fit in a float's 24 bits.
template <class Integer>
bool are_short(const Integer* from, int64_t zero_point) {
  if constexpr (sizeof(Integer) == 1) {
    return true;
  } else {
    constexpr int32_t kLimit = 1 << 23;
    __m256i all_bits{};
    for (int k = 0; k < steps::kStep; k += 8) all_bits |= _mm256_abs_epi32(read<__m256i>(from + k));
    return _mm256_testz_si256(all_bits, _mm256_set1_epi32(-kLimit)) && zero_point < kLimit &&
           zero_point > -kLimit;
  }
}

template <class Integer>
void affine_step(float* to, const Integer* from, Affine affine) {
  const auto scale = static_cast<float>(affine.scale);
  // The product of two floats is exact in a double, so it rounds alike either way.
  if (scale == affine.scale && are_short(from, affine.zero_point)) {
    const auto origin = static_cast<float>(affine.zero_point);
    for (int k = 0; k < steps::kStep; k += 8) write(to + k, (floats(from + k) - origin) * scale);
    return;
  }
  const auto origin = static_cast<double>(affine.zero_point);
  for (int k = 0; k < steps::kStep; k += 4) {
    write(to + k, _mm256_cvtpd_ps((doubles(from + k) - origin) * affine.scale));
  }
}

#else

template <class To, class From>
void affine_step(To* __restrict to, const From* __restrict from, Affine affine) {
  for (int k = 0; k < steps::kStep; ++k) to[k] = affine.apply<To>(from[k]);
}

#endif

}  // namespace

template <class To, class From>
[[gnu::flatten]] void affine_row(To* to, const From* from, int64_t count, Affine affine) {
  steps::walk(
      from, count, [=](int64_t i) { affine_step(to + i, from + i, affine); },
      [=](int64_t i) { to[i] = affine.apply<To>(from[i]); });
}

template void affine_row(int8_t*, const float*, int64_t, Affine);
template void affine_row(uint8_t*, const float*, int64_t, Affine);
template void affine_row(int32_t*, const float*, int64_t, Affine);
template void affine_row(float*, const int8_t*, int64_t, Affine);
template void affine_row(float*, const uint8_t*, int64_t, Affine);
template void affine_row(float*, const int32_t*, int64_t, Affine);

}  // namespace opwright::OPWRIGHT_ISA
