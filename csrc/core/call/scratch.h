// Working space for a kernel.
#pragma once

#include <optional>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::scratch {

// Contiguous, uninitialised, and on the call's device and stream.
TensorBase empty(IntSpan sizes, ScalarType dtype, std::optional<Device> device = std::nullopt);

}  // namespace opwright::scratch
