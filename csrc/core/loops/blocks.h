// The order in which to go through a run of memory.
#pragma once

#include <cstdint>

namespace opwright::detail {

// Calls `visit(first)` for each multiple of `block` below `count`, in a run whose elements have
// `size` bytes. A long run's halves take turns, since a core reads two streams faster than one.
template <class Visit>
[[gnu::always_inline]] inline void for_each_block(int64_t count, int64_t block, int64_t size,
                                                  const Visit& visit) {
  constexpr int64_t kLongRun = 64 << 10;
  const int64_t gap = count * size < kLongRun ? count : (count / block / 2 + 1) * block;
  for (int64_t first = 0; first < gap; first += block) {
    for (int64_t next = first; next < count; next += gap) visit(next);
  }
}

}  // namespace opwright::detail
