// Decides whether an operator runs without the GIL, and releases it.
//
// Releasing costs as much as a small call, so it is kept for calls that may be long: those with a
// large or off-CPU argument, those that go on to allocate such a tensor, and all calls of an
// overload until it has shown that it is quick on small arguments.
#pragma once

#include <Python.h>

#include <cstdint>

namespace opwright::python {

struct GilPolicy {
  enum class Rule : uint8_t {
    WhenLong,
    WhenAllocating,  // the result may be a view, so a large argument alone means no work
    Always,
    Never,
  };

  Rule rule = Rule::WhenLong;
  uint8_t quick_calls = 0;
};

// What the arguments say about a call's length.
enum class Workload : uint8_t { Small, Large, OffCpu };
inline constexpr int64_t kLargeTensorElements = 8192;

class GilRelease {
 public:
  // Has core's allocator report long work. Call once, before any operator runs.
  static void install();

  void begin(GilPolicy& policy, Workload workload) noexcept {
    if (is_known_short(policy, workload)) {
      watch_allocations();
    } else {
      begin_uncertain(policy, workload);
    }
  }

  // The thread holds the GIL again afterwards. Harmless if nothing has begun.
  void end() noexcept {
    if (watch_ != nullptr) *watch_ = nullptr;
    if (thread_ != nullptr) reacquire();
  }

 private:
  static constexpr uint8_t kQuickCallsNeeded = 16;

  static bool is_known_short(GilPolicy policy, Workload workload) noexcept {
    const bool is_view = policy.rule == GilPolicy::Rule::WhenAllocating;
    return policy.quick_calls == kQuickCallsNeeded &&
           workload <= (is_view ? Workload::Large : Workload::Small);
  }

  void watch_allocations() noexcept;
  void begin_uncertain(GilPolicy& policy, Workload workload) noexcept;
  void reacquire() noexcept;
  static void on_long_work();

  PyThreadState* thread_ = nullptr;
  GilRelease** watch_ = nullptr;
  GilPolicy* on_trial_ = nullptr;
  int64_t trial_start_ = 0;
};

}  // namespace opwright::python
