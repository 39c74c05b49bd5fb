#include "opwright/ops/quantized/affine_rows.h"

namespace opwright::OPWRIGHT_ISA {

template <class To, class From>
void affine_row(To* to, const From* from, int64_t count, Affine affine) {
  for (int64_t i = 0; i < count; ++i) to[i] = affine.apply<To>(from[i]);
}

template void affine_row(int8_t*, const float*, int64_t, Affine);
template void affine_row(uint8_t*, const float*, int64_t, Affine);
template void affine_row(int32_t*, const float*, int64_t, Affine);
template void affine_row(float*, const int8_t*, int64_t, Affine);
template void affine_row(float*, const uint8_t*, int64_t, Affine);
template void affine_row(float*, const int32_t*, int64_t, Affine);

}  // namespace opwright::OPWRIGHT_ISA
