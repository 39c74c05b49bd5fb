// What `copy_` and `fill_` do before any device's kernel runs.
#pragma once

#include "opwright/core/tensor/overlap.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::kernels {

// The sizes without the repetition that zero strides add.
Dims distinct_sizes(const TensorBase& tensor);

// Checks the copy. Returns `src` with the sizes of `dst`, sharing no memory with it, or an
// undefined tensor when there is nothing to do.
TensorBase prepare_copy(const TensorBase& dst, const TensorBase& src);

// Checks the fill. Returns a view of `dst` in which no dimension repeats an element.
TensorBase prepare_fill(const TensorBase& dst);

}  // namespace opwright::kernels
