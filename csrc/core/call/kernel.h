// What every kernel has at hand, and the types that generated declarations are made of.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "opwright/core/call/generator.h"
#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/core/parallel.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/subscript.h"
#include "opwright/core/tensor/tensor_base.h"

// CUDA's own declaration, repeated so that a header can name its CUDA kernels in any build.
using cudaStream_t = struct CUstream_st*;

struct ihipStream_t;

namespace opwright {

using hipStream_t = ihipStream_t*;

// What a structured operator's shape function says of one result.
struct ResultSpec {
  ResultSpec(IntSpan sizes, ScalarType dtype) : sizes(sizes), dtype(dtype) {}

  Dims sizes;
  ScalarType dtype;
};

// The element types of the dtypes that can be passed and allocated, but not cast.
struct Float8_e8m0fnu {
  uint8_t bits;
};
struct Float8_e4m3fnuz {
  uint8_t bits;
};
struct Float8_e5m2fnuz {
  uint8_t bits;
};
struct Float4_e2m1fn_x2 {
  uint8_t bits;
};

}  // namespace opwright
