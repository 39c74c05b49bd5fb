#include "opwright/core/call/outline.h"

#include "opwright/core/tensor/factory.h"

namespace opwright {

Dims Outline::strides_for(IntSpan actual) const {
  Dims strides = dense_strides(actual);
  int64_t stride = 1;
  for (size_t step = order.size(); step-- > 0;) {
    strides[order[step]] = stride;
    if (actual[order[step]] != 0) stride *= actual[order[step]];
  }
  return strides;
}

bool Outline::has_strides(const TensorBase& tensor) const {
  const Dims strides = strides_for(tensor.sizes());
  for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
    if (tensor.size(axis) > 1 && tensor.stride(axis) != strides[axis]) return false;
  }
  return true;
}

TensorBase Outline::allocate(Device of_call) const {
  return allocate_strided(sizes, strides_for(sizes), dtype, device(of_call));
}

}  // namespace opwright
