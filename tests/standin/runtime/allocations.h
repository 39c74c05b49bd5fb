// Device and pinned allocations: each its own mapping, so that it can be protected on its own.
#pragma once

#include <cstddef>

namespace standin {

struct Allocation {
  std::byte* data;
  size_t bytes;
  int device;  // kHost for pinned memory
  bool free_is_queued = false;

  bool holds(const void* start, size_t length) const {
    const auto* first = static_cast<const std::byte*>(start);
    return first >= data && first + length <= data + bytes;
  }
};

// Fresh memory holds junk. Addresses are never reused, so a stale pointer always faults.
Allocation& map_allocation(int device, size_t bytes);
void unmap_allocation(Allocation& allocation);

// The live allocation that holds `address`, if any.
Allocation* find_allocation(const void* address);

// Lets the running work touch `allocation`, whichever device that is on.
void expose(Allocation& allocation);

}  // namespace standin
