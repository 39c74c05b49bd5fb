// What a subscript picks out of a tensor.
#pragma once

#include <span>
#include <vector>

#include "opwright/core/tensor/subscript.h"
#include "opwright/ops/index/positions.h"

namespace opwright {

struct Selection {
  // The tensor after its integers, slices and new axes.
  TensorBase view;
  // What index tensors and masks go on to pick along the view's dimensions, in rising order.
  std::vector<positions::Index> indices;
  // The shape that those broadcast to.
  Dims index_shape;
};

// Raises IndexError for whatever does not fit `tensor`.
Selection select(const TensorBase& tensor, std::span<const Subscript> subscripts);

}  // namespace opwright
