// Following a sparse tensor's indices to the places of its values.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::entries {

void check_indices(const TensorBase& sparse);

// Adds each value to its place in a contiguous tensor, in order. It checks the indices again, since
// they may share memory with a tensor that has been written since.
void add_to(const TensorBase& dense, const TensorBase& sparse);

}  // namespace opwright::entries
