// Describes the usual tensor in one pass, which is several times as quick as checking each rule.
//
// An ordinary tensor has elements, few dimensions, no negative stride, and no number that is
// anywhere near overflow. Any other is left to the checks of factory.cpp.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// Fills in all of `impl` but where its memory is, and returns the bytes from its first element to
// the end of its last, or 0 if it is not ordinary. Null strides are the row-major ones.
inline size_t describe_ordinary(TensorImpl& impl, IntSpan sizes, const int64_t* strides,
                                ScalarType dtype, Device device) {
  if (sizes.size() > Dims::kInlineCapacity || is_quantized(dtype)) return 0;
  int64_t* const own_sizes = impl.sizes.overwrite(sizes.size());
  int64_t* const own_strides = impl.strides.overwrite(sizes.size());
  uint64_t numel = 1;
  uint64_t reach = 1;
  uint64_t all_bits = 0;  // nothing can wrap around before a high one has been set
  bool contiguous = true;
  for (size_t d = sizes.size(); d-- > 0;) {
    const auto size = static_cast<uint64_t>(sizes[d]);
    const uint64_t stride = strides != nullptr ? strides[d] : numel;
    own_sizes[d] = static_cast<int64_t>(size);
    own_strides[d] = static_cast<int64_t>(stride);
    if (stride != numel && size != 1) contiguous = false;
    numel *= size;
    reach += (size - 1) * stride;
    all_bits |= (size - 1) | stride | numel | reach;
  }
  impl.numel = static_cast<int64_t>(numel);
  impl.device = device;
  impl.dtype = dtype;
  impl.key = static_cast<DispatchKey>(device.type());
  impl.contiguous = contiguous;
  return all_bits <= INT32_MAX ? reach * element_size(dtype) : 0;
}

}  // namespace opwright::detail
