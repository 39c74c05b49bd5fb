// Releases the GIL before a call, or part way through it.
#include "opwright/python/binding/gil.h"

#include <utility>

#include "opwright/core/call/long_work.h"
#include "opwright/python/interpreter/lock.h"

namespace opwright::python {

void GilRelease::install() { opwright::detail::long_work_hook = on_long_work; }

void GilRelease::on_long_work() {
  if (watching_thread_.load(std::memory_order_relaxed) != __builtin_thread_pointer()) return;
  watching_thread_.store(nullptr, std::memory_order_relaxed);
  GilRelease* call = watching_;
  call->thread_ = detach();
}

void GilRelease::begin(GilRule rule, Workload workload) noexcept {
  if (starts_short(rule, workload)) return watch_allocations();
  if (rule != GilRule::Never) thread_ = detach();
}

void GilRelease::reacquire() noexcept { attach(std::exchange(thread_, nullptr)); }

}  // namespace opwright::python
