// Page-locked host memory. Locking and unlocking take milliseconds, so freed blocks are cached.
#pragma once

#include <cstddef>

#include "opwright/core/tensor/storage.h"

namespace opwright::cuda::detail {

Storage allocate_pinned(size_t nbytes);
bool is_pinned(const Memory& memory);
void empty_pinned_cache();

}  // namespace opwright::cuda::detail
