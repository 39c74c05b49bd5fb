// Memory for CPU tensors, with a bounded cache of large freed blocks.
#pragma once

#include <cstddef>

namespace opwright {

inline constexpr size_t kHostAlignment = 64;
// The cache never holds more than this.
inline constexpr size_t kHostCacheLimit = size_t{256} << 20;

// Uninitialised, aligned to kHostAlignment and never null, even for no bytes.
void* allocate_host(size_t bytes);
// `bytes` is what the block was allocated with. Any thread may free any block.
void free_host(void* data, size_t bytes) noexcept;

// Whether the page at this address has been written, or else would first have to be cleared.
bool is_resident(void* address) noexcept;

// Spares most page faults to a large block from another allocator, which is about to be filled.
void prepare_to_fill(void* data, size_t bytes) noexcept;

// Gives every cached block back to the operating system.
void empty_host_cache() noexcept;
size_t cached_host_bytes() noexcept;

}  // namespace opwright
