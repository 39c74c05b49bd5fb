// Splits a loop over a small pool of threads.
#pragma once

#include <cstdint>

namespace opwright {

// The most threads that one loop uses, its caller included. Until it is set, this is PyTorch's
// once a tensor of its has been seen, or OMP_NUM_THREADS, or the CPUs that the process may run on.
int get_num_threads();
void set_num_threads(int64_t count);

namespace detail {

using RangeFunction = void (*)(const void* context, int64_t begin, int64_t end);

void run_in_parallel(int64_t begin, int64_t end, int64_t grain, RangeFunction function,
                     const void* context);

}  // namespace detail

// Calls `body(first, last)` on disjoint ranges that cover [begin, end), each at least `grain` long
// unless the whole is shorter. The first exception thrown is rethrown here, once no thread is left
// in `body`. A nested loop runs on its own thread, as does one that finds the pool in use.
template <class Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain, const Body& body) {
  if (begin >= end) return;
  if ((end - begin) / 2 < grain) {
    body(begin, end);
    return;
  }
  const auto call = [&body](int64_t first, int64_t last) { body(first, last); };
  const detail::RangeFunction function = [](const void* context, int64_t first, int64_t last) {
    (*static_cast<decltype(&call)>(context))(first, last);
  };
  detail::run_in_parallel(begin, end, grain, function, &call);
}

}  // namespace opwright
