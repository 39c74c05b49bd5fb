// Copies between CPU tensors, casting and rearranging as it goes.
#pragma once

#include "opwright/core/copy/kernels.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::cpu {

// The tensors have the same sizes and do not overlap each other. Any strides will do: a fill is a
// copy from a source whose strides are zero. The dtypes are equal, or `kernels` can cast them.
void copy(const TensorBase& dst, const TensorBase& src, const Kernels& kernels);

}  // namespace opwright::cpu
