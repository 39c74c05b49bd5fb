// Python makes a state for a thread that is not its own each time that thread takes the GIL, which
// costs several times as much as a stub's call.
#pragma once

#include <utility>

#include "opwright/python/interpreter/ref.h"

namespace opwright::aten::internal {

// While one exists, the state that this thread's first stub needs is kept for the later ones.
class KeptThreadState {
 public:
  KeptThreadState() : outer_(std::exchange(innermost_, this)) {}
  KeptThreadState(const KeptThreadState&) = delete;
  KeptThreadState& operator=(const KeptThreadState&) = delete;
  ~KeptThreadState() {
    innermost_ = outer_;
    if (!is_kept_) return;
    const python::AcquireGil gil;
    PyGILState_Release(PyGILState_LOCKED);
  }

  // Call it with the GIL.
  static void keep() {
    if (innermost_ != nullptr && !std::exchange(innermost_->is_kept_, true)) PyGILState_Ensure();
  }

 private:
  static inline thread_local KeptThreadState* innermost_ = nullptr;

  KeptThreadState* outer_;
  bool is_kept_ = false;
};

}  // namespace opwright::aten::internal
