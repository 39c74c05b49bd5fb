// Moving bytes between the host and a device, or between two devices.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::cuda::detail {

// See `Backend::copy`. Only a copy to or from the host ever blocks.
void copy_bytes(const TensorBase& dst, const TensorBase& src, bool non_blocking);

}  // namespace opwright::cuda::detail
