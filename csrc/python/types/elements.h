// Reads single elements of any tensor that has values.
#pragma once

#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python {

// A tensor's values on the host. A quantized element is read as the number that it stands for.
class Elements {
 public:
  // Where a part of the tensor starts: {} for the whole.
  struct Position {
    int64_t offset = 0;
    int64_t channel = 0;
  };

  // Refuses sparse and meta tensors.
  explicit Elements(const TensorBase& tensor);

  IntSpan sizes() const { return host_.sizes(); }
  Position step(Position from, size_t dim, int64_t index) const {
    return {from.offset + index * host_.strides()[dim], dim == axis_ ? index : from.channel};
  }
  Scalar at(Position position) const;

 private:
  TensorBase host_;
  size_t axis_ = kMaxDims;  // of the channels, if there are any
};

}  // namespace opwright::python
