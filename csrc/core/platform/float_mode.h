// How a thread rounds, and whether it keeps subnormals. `torch.set_flush_denormal` turns those off,
// and so does merely loading some libraries that were built with -ffast-math.
#pragma once

#include "opwright/core/platform/target.h"

namespace opwright::detail {

// Gives this thread a mode, as `float_control()` reports one, for as long as it lives. By default
// that is IEEE 754's.
class FloatModeScope {
 public:
  FloatModeScope() : wanted_(default_float_control(saved_)) { change_to(wanted_); }
  explicit FloatModeScope(uint64_t wanted) : wanted_(wanted) { change_to(wanted_); }
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;
  ~FloatModeScope() { change_to(saved_); }

 private:
  void change_to(uint64_t mode) const {
    if (saved_ != wanted_) set_float_control(mode);
  }

  uint64_t saved_ = float_control();
  uint64_t wanted_;
};

}  // namespace opwright::detail
