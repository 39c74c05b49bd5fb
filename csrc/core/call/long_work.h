// Tells whoever made a call that it will not be a short one after all.
#pragma once

namespace opwright::detail {

// The Python bindings release the GIL here, so calls that stay short never pay for that.
inline void (*long_work_hook)() = nullptr;

inline void announce_long_work() {
  if (long_work_hook != nullptr) long_work_hook();
}

}  // namespace opwright::detail
