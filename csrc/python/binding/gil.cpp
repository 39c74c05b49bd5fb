// Releases the GIL before a call, or part way through it, and times overloads that are on trial.
#include "opwright/python/binding/gil.h"

#include <ctime>
#include <utility>

#include "opwright/core/call/long_work.h"

namespace opwright::python {
namespace {

constexpr int64_t kQuickCallNanoseconds = 50'000;

int64_t nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

}  // namespace

void GilRelease::install() { opwright::detail::long_work_hook = on_long_work; }

void GilRelease::on_long_work() {
  if (watching_thread_.load(std::memory_order_relaxed) != __builtin_thread_pointer()) return;
  watching_thread_.store(nullptr, std::memory_order_relaxed);
  GilRelease* call = watching_;
  call->thread_ = PyEval_SaveThread();
}

void GilRelease::begin(GilPolicy& policy, Workload workload) noexcept {
  if (is_known_short(policy, workload)) return watch_allocations();
  using enum GilPolicy::Rule;
  if (policy.rule == Never) return;
  const bool is_long = policy.rule == Always || workload == Workload::OffCpu ||
                       (policy.rule == WhenLong && workload == Workload::Large);
  thread_ = PyEval_SaveThread();
  if (is_long) return;
  on_trial_ = &policy;
  trial_start_ = nanoseconds();
}

void GilRelease::reacquire() noexcept {
  const bool was_quick = on_trial_ && nanoseconds() - trial_start_ < kQuickCallNanoseconds;
  PyEval_RestoreThread(std::exchange(thread_, nullptr));
  if (on_trial_ == nullptr || on_trial_->quick_calls == kQuickCallsNeeded) return;
  on_trial_->quick_calls = was_quick ? on_trial_->quick_calls + 1 : 0;
}

}  // namespace opwright::python
