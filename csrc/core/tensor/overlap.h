// Whether writing to a tensor could change something else that is being read.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// Goes by the range of addresses that each spans, because two borrowed arrays can share memory
// without sharing a storage. Tensors that interleave count as overlapping.
inline bool may_overlap(const TensorBase& a, const TensorBase& b) {
  if (a.device() != b.device() || a.data_ptr() == nullptr || a.numel() == 0 || b.numel() == 0) {
    return false;
  }
  const auto addresses = [](const TensorBase& tensor) {
    const auto first = reinterpret_cast<intptr_t>(tensor.data_ptr());
    if (tensor.is_contiguous()) return Extent{first, first + tensor.nbytes()};
    const Extent extent = byte_extent(tensor.sizes(), tensor.strides(), tensor.element_size());
    return Extent{first + extent.begin, first + extent.end};
  };
  const Extent ours = addresses(a);
  const Extent theirs = addresses(b);
  return ours.begin < theirs.end && theirs.begin < ours.end;
}

// Whether a stride of zero puts several elements in one place.
inline bool repeats_elements(const TensorBase& tensor) {
  if (tensor.is_contiguous() || tensor.is_sparse()) return false;
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    if (tensor.stride(d) == 0 && tensor.size(d) > 1) return true;
  }
  return false;
}

}  // namespace opwright
