// at::parallel_for as it is in an extension of PyTorch's: on OpenMP's threads, which are PyTorch's
// too, where the file is compiled with OpenMP, and otherwise on one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace opwright::aten {

int get_num_threads();

// Files of one library may differ in their flags, so each has its own copy of these.
#ifdef _OPENMP
static inline int get_thread_num() { return omp_get_thread_num(); }
static inline bool in_parallel_region() { return omp_in_parallel() != 0; }
#else
static inline int get_thread_num() { return 0; }
static inline bool in_parallel_region() { return false; }
#endif

template <class Body>
static void parallel_for(int64_t begin, int64_t end, [[maybe_unused]] int64_t grain,
                         const Body& body) {
  if (begin >= end) return;
#ifdef _OPENMP
  const int64_t count = end - begin;
  const int threads =
      count > std::max<int64_t>(grain, 1) && !in_parallel_region() ? get_num_threads() : 1;
  if (threads > 1) {
    std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
    try {
      const int64_t shares =
          std::min<int64_t>(omp_get_num_threads(), (count - 1) / std::max<int64_t>(grain, 1) + 1);
      const int64_t length = (count - 1) / shares + 1;
      const int64_t first = begin + get_thread_num() * length;
      if (first < end) body(first, std::min(end, first + length));
    } catch (...) {
#pragma omp critical(opwright_failure)
      failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  body(begin, end);
}

}  // namespace opwright::aten
