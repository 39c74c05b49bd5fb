// The order in which to go through a run of memory.
#pragma once

#include <cstdint>

namespace opwright::detail {

// Calls `visit(first)` for each multiple of `block` below `count`. In a run that `is_far`, beyond
// the second-level cache, the halves take turns, since a core reads two streams from there faster
// than one. Within that cache it is the slower by half.
template <class Visit>
[[gnu::always_inline]] inline void for_each_block(int64_t count, int64_t block, bool is_far,
                                                  const Visit& visit) {
  const int64_t gap = is_far ? (count / block / 2 + 1) * block : count;
  for (int64_t first = 0; first < gap; first += block) {
    for (int64_t next = first; next < count; next += gap) visit(next);
  }
}

}  // namespace opwright::detail
