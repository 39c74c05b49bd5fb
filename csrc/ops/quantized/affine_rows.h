// Quantization of adjacent elements that share their parameters, for each instruction set.
#pragma once

#include <cstdint>

#include "opwright/core/isa.h"
#include "opwright/ops/quantized/affine.h"

namespace opwright {

// Quantizes when `From` is float, and dequantizes when `To` is.
OPWRIGHT_DECLARE_PER_ISA(template <class To, class From>
                         void affine_row(To* to, const From* from, int64_t count, Affine affine))

}  // namespace opwright
