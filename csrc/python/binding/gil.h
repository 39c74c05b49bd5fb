// Decides whether an operator runs without the GIL, and releases it.
//
// Releasing costs as much as a small call, so it is kept for calls that may be long: those with a
// large or off-CPU argument, and those that announce long work as they run. The same call always
// gets the same answer.
#pragma once

#include <Python.h>

#include <atomic>
#include <cstdint>

namespace opwright::python {

enum class GilRule : uint8_t {
  WhenLong,
  WhenAllocating,  // the result may be a view, so a large argument alone means no work
  Always,
  Never,
};

// What the arguments say about a call's length.
enum class Workload : uint8_t { Small, Large, OffCpu };
inline constexpr int64_t kLargeTensorElements = 8192;

class GilRelease {
 public:
  // Has core's allocator report long work. Call once, before any operator runs.
  static void install();

  // Whether a call starts with the GIL, and gives it up only if it announces long work.
  static bool starts_short(GilRule rule, Workload workload) noexcept {
    return rule == GilRule::WhenLong
               ? workload == Workload::Small
               : rule == GilRule::WhenAllocating && workload != Workload::OffCpu;
  }

  void watch_allocations() noexcept {
    watching_ = this;
    watching_thread_.store(__builtin_thread_pointer(), std::memory_order_relaxed);
  }

  void begin(GilRule rule, Workload workload) noexcept;

  // The thread holds the GIL again afterwards. Harmless if nothing has begun.
  void end() noexcept {
    if (thread_ != nullptr) reacquire();
    watching_thread_.store(nullptr, std::memory_order_relaxed);
  }

 private:
  void reacquire() noexcept;
  static void on_long_work();

  // The call that is running with the GIL held, and its thread. Only the GIL's holder writes them,
  // which makes them as good as thread-local storage, and that is slow in a shared library.
  static inline GilRelease* watching_ = nullptr;
  static inline std::atomic<void*> watching_thread_{nullptr};

  PyThreadState* thread_ = nullptr;
};

}  // namespace opwright::python
