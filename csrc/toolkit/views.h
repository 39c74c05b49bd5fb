// Other tensors over the same memory. A negative dimension or position counts from the end.
#pragma once

#include <cstdint>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::toolkit {

// One size may be -1. Where the strides allow no such view, `view` raises and `reshape` copies.
TensorBase view(const TensorBase& self, IntSpan shape);
TensorBase reshape(const TensorBase& self, IntSpan shape);

// The same bytes as another dtype. A different width changes the last size.
TensorBase view_dtype(const TensorBase& self, ScalarType dtype);

TensorBase narrow(const TensorBase& self, int64_t dim, int64_t start, int64_t length);
TensorBase select(const TensorBase& self, int64_t dim, int64_t index);
TensorBase transpose(const TensorBase& self, int64_t dim0, int64_t dim1);
TensorBase permute(const TensorBase& self, IntSpan dims);

// Repeats dimensions of size 1, and may add some in front. A size of -1 is kept.
TensorBase expand(const TensorBase& self, IntSpan size);

// Without every dimension of size 1, or without `dim` if it has that size.
TensorBase squeeze(const TensorBase& self);
TensorBase squeeze(const TensorBase& self, int64_t dim);
TensorBase unsqueeze(const TensorBase& self, int64_t dim);

}  // namespace opwright::toolkit

namespace opwright::detail {
bool can_view(const TensorBase& self, IntSpan shape);
}  // namespace opwright::detail
