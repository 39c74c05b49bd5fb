// Splits a loop over a small pool of threads.
#pragma once

#include <cstdint>

#include "opwright/core/loops/clones.h"

namespace opwright {

// The most threads that one loop uses, its caller included. Until it is set, this is PyTorch's
// once a tensor of its has been seen, or OMP_NUM_THREADS, or the CPUs that the process may use.
int get_num_threads();
void set_num_threads(int64_t count);

namespace detail {

using RangeFunction = void(const void* context, int64_t begin, int64_t end);

void run_in_parallel(int64_t begin, int64_t end, int64_t grain, RangeFunction* function,
                     const void* context);

// The context is the address of a pointer to the body, which may be a function.
template <class Body>
OPWRIGHT_INLINE_CALLEES void call_body(const void* context, int64_t begin, int64_t end) {
  (**static_cast<const Body* const*>(context))(begin, end);
}

// `parallel_for`, for a body that gains nothing from clones unless `Function` is one.
template <class Body, RangeFunction* Function = call_body<Body>>
void split_range(int64_t begin, int64_t end, int64_t grain, const Body& body) {
  const Body* const pointer = &body;
  if (begin >= end) return;
  if ((end - begin) / 2 < grain) return Function(&pointer, begin, end);
  run_in_parallel(begin, end, grain, Function, &pointer);
}

}  // namespace detail

// Calls `body(first, last)` on disjoint ranges that cover [begin, end), each at least `grain` long
// unless the whole is shorter. The first exception thrown is rethrown here, once no thread is left
// in `body`. A nested loop runs on its own thread, as does one that finds the pool in use.
template <class Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain, const Body& body) {
  constexpr auto kCloned = detail::on_active_isa<detail::RangeFunction, detail::call_body<Body>>;
  detail::split_range<Body, kCloned>(begin, end, grain, body);
}

}  // namespace opwright
