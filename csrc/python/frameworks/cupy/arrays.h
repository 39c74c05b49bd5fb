// What CuPy's arrays need beyond DLPack.
#pragma once

#include <span>

#include "opwright/core/tensor/dlpack_abi.h"

namespace opwright::python::cupy {

// Some versions divide a stride in bytes by the element size as if it had no sign, and so export -1
// as 2^62 - 1. Multiplying again gives back the bytes. The array of strides is the export's own.
inline void restore_signs(const dlpack::View& view) {
  const int64_t size = view.dtype.bits * view.dtype.lanes / 8;
  if (view.strides == nullptr || size == 0) return;
  for (int64_t& stride : std::span(const_cast<int64_t*>(view.strides), view.ndim)) {
    stride = static_cast<int64_t>(static_cast<uint64_t>(stride) * size) / size;
  }
}

}  // namespace opwright::python::cupy
