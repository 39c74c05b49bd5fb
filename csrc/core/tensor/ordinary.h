// Describes the usual tensor in one pass, which is several times as quick as checking each rule.
//
// An ordinary tensor has elements, few dimensions, no negative stride, and no number that is
// anywhere near overflow. Any other is left to the checks of factory.cpp.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// Replaces the row-major strides of a tensor that is ordinary with them. It returns the elements
// from the first to the last, or 0 if the tensor is no longer ordinary.
uint64_t restride_ordinary(TensorImpl& impl, const int64_t* strides);

// Fills in all of `impl` but where its memory is, and returns the bytes from its first element to
// the end of its last, or 0 if it is not ordinary. Null strides are the row-major ones, and
// `dtype` is not a quantized one.
inline size_t describe_ordinary(TensorImpl& impl, IntSpan sizes, const int64_t* strides,
                                ScalarType dtype, Device device) {
  if (sizes.size() > Dims::kInlineCapacity) return 0;
  int64_t* const own_sizes = impl.sizes.overwrite(sizes.size());
  int64_t* const own_strides = impl.strides.overwrite(sizes.size());
  uint64_t numel = 1;
  uint64_t all_bits = 0;  // nothing can wrap around before a high one has been set
  const int64_t* const given = strides != nullptr ? strides : own_strides;
  uint64_t difference = 0;
  for (size_t d = sizes.size(); d-- > 0;) {
    const auto size = static_cast<uint64_t>(sizes[d]);
    own_sizes[d] = static_cast<int64_t>(size);
    own_strides[d] = static_cast<int64_t>(numel);
    difference |= static_cast<uint64_t>(given[d]) ^ numel;
    numel *= size;
    all_bits |= (size - 1) | numel;
  }
  if (all_bits > INT32_MAX) return 0;
  impl.numel = static_cast<int64_t>(numel);
  impl.device = device;
  impl.dtype = dtype;
  impl.key = static_cast<DispatchKey>(device.type());
  impl.contiguous = true;
  if (difference != 0) numel = restride_ordinary(impl, given);
  return numel * element_size(dtype);
}

}  // namespace opwright::detail
