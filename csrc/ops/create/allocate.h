// Allocation as the operators' `device`, `pin_memory` and `memory_format` arguments ask for it.
#pragma once

#include <optional>

#include "opwright/core/device/backend.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::kernels {

// The strides of a new tensor on `device` that has the shape of `self`.
inline Dims result_strides(const TensorBase& self, Device device, MemoryFormat format) {
  if (format != MemoryFormat::Preserve) return dense_strides(self.sizes(), format);
  if (!backend(device.type()).supports_strides()) {
    return dense_strides(self.sizes(), suggest_memory_format(self.sizes(), self.strides()));
  }
  if (!self.is_non_overlapping_and_dense()) return dense_strides_like(self.sizes(), self.strides());
  // A borrowed array can be dense and still have a negative stride that it never steps along.
  Dims strides(self.strides());
  for (int64_t& stride : strides) stride = stride < 0 ? -stride : stride;
  return strides;
}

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
