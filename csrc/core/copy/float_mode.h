// Keeps casts exact in a thread that has changed how the CPU rounds.
#pragma once

namespace opwright::cpu {

// Rounds to nearest and keeps subnormals while it lives. `torch.set_flush_denormal` turns them off,
// and so does merely loading some libraries that were built with -ffast-math.
class DefaultFloatMode {
#ifdef __x86_64__
 public:
  DefaultFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(kDefault);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(saved_);
  }

 private:
  // Values of the MXCSR register. Its lowest bits only record what has happened.
  static constexpr unsigned kDefault = 0x1f80;
  static constexpr unsigned kStatusFlags = 0x3f;

  bool differs() const { return (saved_ & ~kStatusFlags) != kDefault; }

  unsigned saved_ = __builtin_ia32_stmxcsr();
#endif
};

}  // namespace opwright::cpu
