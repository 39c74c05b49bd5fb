// A borrowed tensor usually knows only the bytes that it spans. ATen's `storage_offset` and
// `as_strided` count from the start of PyTorch's storage, which takes longer to ask about.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// True in a package that has the ATen headers. Set before any call.
inline bool wants_whole_storage = false;

// Tells a tensor that was just borrowed that it starts `offset` elements into a block of `nbytes`.
inline void set_whole_storage(const TensorBase& tensor, int64_t offset, int64_t nbytes) {
  TensorImpl& impl = *tensor.impl();
  Memory& memory = impl.storage.memory();
  const bool has_data = impl.data != nullptr;
  impl.storage_offset = offset;
  memory.data = has_data ? impl.data - offset * tensor.element_size() : nullptr;
  memory.nbytes = has_data ? static_cast<size_t>(nbytes) : 0;
}

}  // namespace opwright::detail
