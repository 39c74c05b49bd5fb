// Copies that involve a device other than the CPU, through the public backend interface alone.
#pragma once

#include "opwright/core/tensor_base.h"

namespace opwright::kernels {

// `src` is as `prepare_copy` returns it.
void transfer(const TensorBase& dst, const TensorBase& src, bool non_blocking);

}  // namespace opwright::kernels
