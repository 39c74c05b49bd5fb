// Allocation as the operators' `device` and `pin_memory` arguments ask for it.
#pragma once

#include <optional>

#include "opwright/core/backend.h"
#include "opwright/core/factory.h"

namespace opwright::kernels {

inline TensorBase allocate(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device,
                           std::optional<bool> pin_memory) {
  if (pin_memory != true) return allocate_strided(sizes, strides, dtype, device);
  if (!device.is_cpu()) fail(ErrorKind::Runtime, "only CPU tensors can be pinned, not ", device);
  return allocate_pinned(sizes, strides, dtype, kCUDA);
}

}  // namespace opwright::kernels
