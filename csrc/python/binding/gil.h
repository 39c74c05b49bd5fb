// Decides whether an operator runs without the GIL, and releases it.
//
// Releasing costs as much as a small call, so it is kept for calls that may be long: those with a
// large or off-CPU argument, those that go on to allocate such a tensor, and all calls of an
// overload until it has shown that it is quick on small arguments.
#pragma once

#include <Python.h>

#include <atomic>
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

  // Whether a call may keep the GIL, and just watch its allocations.
  static bool is_known_short(GilPolicy policy, Workload workload) noexcept {
    const bool is_view = policy.rule == GilPolicy::Rule::WhenAllocating;
    return policy.quick_calls == kQuickCallsNeeded &&
           workload <= (is_view ? Workload::Large : Workload::Small);
  }

  void watch_allocations() noexcept {
    watching_ = this;
    watching_thread_.store(__builtin_thread_pointer(), std::memory_order_relaxed);
  }

  void begin(GilPolicy& policy, Workload workload) noexcept;

  // The thread holds the GIL again afterwards. Harmless if nothing has begun.
  void end() noexcept {
    if (thread_ != nullptr) reacquire();
    watching_thread_.store(nullptr, std::memory_order_relaxed);
  }

 private:
  static constexpr uint8_t kQuickCallsNeeded = 16;

  void reacquire() noexcept;
  static void on_long_work();

  // The call that is running with the GIL held, and its thread. Only the GIL's holder writes them,
  // which makes them as good as thread-local storage, and that is slow in a shared library.
  static inline GilRelease* watching_ = nullptr;
  static inline std::atomic<void*> watching_thread_{nullptr};

  PyThreadState* thread_ = nullptr;
  GilPolicy* on_trial_ = nullptr;
  int64_t trial_start_ = 0;
};

}  // namespace opwright::python
