// Lets a caller make the tensors of a call in its own framework, so that results are its own.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// Memory for `layout`, which has a shape, a dtype and a device. Nothing leaves it to the backend.
// Called with or without the GIL.
using TensorAllocator = std::optional<Storage> (*)(const TensorBase& layout, size_t nbytes);

// While one exists, `allocator` is asked first for this thread's new tensors. It may be null.
class AllocatorScope {
 public:
  explicit AllocatorScope(TensorAllocator allocator)
      : slot_(active_), previous_(std::exchange(slot_, allocator)) {}
  AllocatorScope(const AllocatorScope&) = delete;
  AllocatorScope& operator=(const AllocatorScope&) = delete;
  ~AllocatorScope() { slot_ = previous_; }

  static TensorAllocator active() { return active_; }

 private:
  static inline thread_local TensorAllocator active_ = nullptr;
  TensorAllocator& slot_;  // finding a thread-local is slow in a shared library
  TensorAllocator previous_;
};

}  // namespace opwright::detail
