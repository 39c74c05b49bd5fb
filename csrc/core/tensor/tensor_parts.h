// Sparse and quantized tensors, which are made of plain strided ones.
#pragma once

#include <cstdint>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// Coordinate format. A position that is listed twice holds the sum.
struct SparseParts {
  TensorBase indices;  // int64, (sparse dimensions, entries)
  TensorBase values;   // (entries, dense sizes...), on the same device
};

// An element stands for (integer - zero point) * scale.
struct Quantizer {
  double scale = 1;
  int64_t zero_point = 0;
  // Per channel, these replace the two above: one for each index along `axis`, on the same device.
  TensorBase scales{};       // float64
  TensorBase zero_points{};  // int64
  int64_t axis = 0;

  bool per_channel() const { return scales.defined(); }
};

// Checks the parts' dtypes, shapes and devices. The caller answers for the indices' range.
TensorBase make_sparse(IntSpan sizes, SparseParts parts);

// Views `integers` as the quantized `dtype`.
TensorBase make_quantized(const TensorBase& integers, ScalarType dtype, Quantizer quantizer);

// Views a quantized tensor as its plain integers.
TensorBase integer_view(const TensorBase& quantized);

// Rebuilds a tensor from `on_values(its elements)` and `on_other(each tensor that describes them)`.
// Both see only plain strided tensors.
template <class OnValues, class OnOther>
TensorBase map_parts(const TensorBase& tensor, const OnValues& on_values, const OnOther& on_other) {
  if (tensor.is_sparse()) {
    const SparseParts& parts = tensor.sparse_parts();
    return make_sparse(tensor.sizes(), {on_other(parts.indices), on_values(parts.values)});
  }
  if (!tensor.is_quantized()) return on_values(tensor);
  Quantizer quantizer = tensor.quantizer();
  if (quantizer.per_channel()) {
    quantizer.scales = on_other(quantizer.scales);
    quantizer.zero_points = on_other(quantizer.zero_points);
  }
  return make_quantized(on_values(integer_view(tensor)), tensor.dtype(), std::move(quantizer));
}

}  // namespace opwright
