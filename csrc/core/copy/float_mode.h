// Keeps casts exact in a thread that has changed how the CPU rounds.
#pragma once

#include "opwright/core/platform/target.h"

namespace opwright::cpu {

// Rounds to nearest and keeps subnormals while it lives. `torch.set_flush_denormal` turns them off,
// and so does merely loading some libraries that were built with -ffast-math.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if (saved_ != wanted()) opwright::detail::set_float_control(wanted());
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (saved_ != wanted()) opwright::detail::set_float_control(saved_);
  }

 private:
  uint64_t wanted() const { return opwright::detail::default_float_control(saved_); }

  uint64_t saved_ = opwright::detail::float_control();
};

}  // namespace opwright::cpu
