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
  impl.storage_offset = offset;
  if (memory.data == nullptr) return;
  char* first = static_cast<char*>(tensor.data_ptr());
  impl.data_offset = offset * tensor.element_size();
  memory.data = first - impl.data_offset;
  memory.nbytes = static_cast<size_t>(nbytes);
}

}  // namespace opwright::detail
