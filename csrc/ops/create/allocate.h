// Allocation as the operators' `device`, `pin_memory` and `memory_format` arguments ask for it.
#pragma once

#include <optional>

#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/copy_steps.h"

namespace opwright::kernels {

inline void check_format_suits_sparse(std::optional<MemoryFormat> format) {
  OPWRIGHT_CHECK(format.value_or(MemoryFormat::Preserve) == MemoryFormat::Preserve,
                 "a sparse tensor cannot be laid out in ", *format);
}

inline TensorBase allocate(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device,
                           std::optional<bool> pin_memory) {
  if (pin_memory != true) return allocate_strided(sizes, strides, dtype, device);
  if (!device.is_cpu()) fail(ErrorKind::Runtime, "only CPU tensors can be pinned, not ", device);
  return allocate_pinned(sizes, strides, dtype, kCUDA);
}

}  // namespace opwright::kernels
