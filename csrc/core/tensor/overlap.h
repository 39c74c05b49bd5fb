// Whether writing to a tensor could change something else that is being read.
//
// Tensors are compared by address, because two borrowed arrays can share memory without sharing a
// storage. Those that have no memory, as on Meta, are compared by their place in their storage.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

inline intptr_t address_of(const TensorBase& tensor) {
  if (tensor.data_ptr() == nullptr) return tensor.storage_offset() * tensor.element_size();
  return reinterpret_cast<intptr_t>(tensor.data_ptr());
}

// From the lowest address that a tensor has to just past the highest. It must have elements.
inline Extent addresses_of(const TensorBase& tensor) {
  const intptr_t first = address_of(tensor);
  if (tensor.is_contiguous()) return {first, first + tensor.nbytes()};
  const Extent extent = byte_extent(tensor.sizes(), tensor.strides(), tensor.element_size());
  return {first + extent.begin, first + extent.end};
}

inline bool has_addresses(const TensorBase& tensor) {
  return tensor.numel() != 0 && !tensor.is_sparse();
}

// Goes by the range of addresses that each spans, so tensors that interleave count as overlapping.
inline bool may_overlap(const TensorBase& a, const TensorBase& b) {
  if (a.device() != b.device() || !has_addresses(a) || !has_addresses(b)) return false;
  const bool is_placeless = a.data_ptr() == nullptr || b.data_ptr() == nullptr;
  if (is_placeless && &a.memory() != &b.memory()) return false;
  const Extent ours = addresses_of(a);
  const Extent theirs = addresses_of(b);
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

// Whether some byte belongs to both tensors, or to two elements of one. These are exact, but that
// the problem is hard in general: after a million steps they give up, and answer true. Slices and
// transposes take a handful.
bool share_elements(const TensorBase& a, const TensorBase& b);
bool overlaps_itself(const TensorBase& tensor);

// Whether each index names the same bytes in both.
bool are_same_elements(const TensorBase& a, const TensorBase& b);

}  // namespace opwright
