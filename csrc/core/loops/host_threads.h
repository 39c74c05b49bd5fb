// Lets loops use the threads of a framework in the same process, which spin between its operators
// and would take the CPUs from a second pool.
#pragma once

namespace opwright::detail {

struct HostThreads {
  // The host's setting, for the calling thread.
  int (*count)();
  // Calls `work(context, index)` on all of them, and waits. False if it cannot, and did nothing.
  bool (*try_run)(void (*work)(void* context, int index), void* context);
};

// `threads` lives for as long as the process does.
void use_host_threads(const HostThreads& threads);
bool has_host_threads();

}  // namespace opwright::detail
