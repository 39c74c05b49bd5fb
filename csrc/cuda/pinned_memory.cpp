#include "opwright/cuda/pinned_memory.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include "opwright/cuda/driver.h"
#include "opwright/cuda/streams.h"

namespace opwright::cuda::detail {
namespace {

constexpr size_t kPinnedCacheLimit = size_t{1} << 30;
constexpr size_t kSmallestStep = 4096;
constexpr size_t kQuarantineBytes = size_t{256} << 20;
constexpr size_t kQuarantineBlocks = 256;

struct PinnedBlock {
  void* data;
  size_t size;
};

struct Cache {
  std::mutex mutex;
  std::multimap<size_t, void*> blocks;
  size_t bytes = 0;
  // Released, but another framework's copy may still be reading or writing them.
  std::vector<PinnedBlock> quarantined;
  size_t quarantined_bytes = 0;
};

Cache& cache() {
  static Cache& shared = *new Cache;
  return shared;
}

// Sizes go up in eighths, so that near ones share blocks and little is wasted.
size_t pinned_size(size_t nbytes) {
  const size_t step = std::max(std::bit_floor(nbytes) / 8, kSmallestStep);
  return std::max((nbytes + step - 1) / step * step, step);
}

void* take_cached(size_t size) {
  const std::lock_guard lock(cache().mutex);
  const auto found = cache().blocks.extract(size);
  if (found.empty()) return nullptr;
  cache().bytes -= size;
  return found.mapped();
}

bool put_cached(void* data, size_t size) {
  const std::lock_guard lock(cache().mutex);
  if (cache().bytes + size > kPinnedCacheLimit) return false;
  cache().blocks.emplace(size, data);
  cache().bytes += size;
  return true;
}

void* lock_pages(size_t size) {
  void* data = nullptr;
  const OutsideCapture outside;
  if (cudaHostAlloc(&data, size, cudaHostAllocPortable) == cudaSuccess) return data;
  cudaGetLastError();
  empty_pinned_cache();
  OPWRIGHT_CUDA_CHECK(cudaHostAlloc(&data, size, cudaHostAllocPortable));
  return data;
}

void put_back(PinnedBlock block) {
  if (put_cached(block.data, block.size)) return;
  const OutsideCapture outside;
  OPWRIGHT_CUDA_CHECK(cudaFreeHost(block.data));
}

// Our own copies hold their tensors, so a block that nobody else has seen is idle by now.
void release(const Memory& memory) {
  clean_up([&] {
    const PinnedBlock block{memory.data, pinned_size(memory.nbytes)};
    if (!memory.is_exposed) return put_back(block);
    const std::lock_guard lock(cache().mutex);
    cache().quarantined.push_back(block);
    cache().quarantined_bytes += block.size;
  });
}

bool is_quarantine_full() {
  const std::lock_guard lock(cache().mutex);
  return cache().quarantined_bytes > kQuarantineBytes ||
         cache().quarantined.size() > kQuarantineBlocks;
}

// Nothing says which device a copy was for, so this waits for all that are in use.
void end_quarantine() {
  std::vector<PinnedBlock> blocks;
  {
    const std::lock_guard lock(cache().mutex);
    blocks.swap(cache().quarantined);
    cache().quarantined_bytes = 0;
  }
  for (int index = 0; !blocks.empty() && index < device_count(); ++index) {
    if (!has_context(index)) continue;
    const DeviceGuard guard({kCUDA, index});
    OPWRIGHT_CUDA_CHECK(cudaDeviceSynchronize());
  }
  for (const PinnedBlock block : blocks) put_back(block);
}

}  // namespace

Storage allocate_pinned(size_t nbytes) {
  initialize();
  if (is_quarantine_full() && !is_capturing(backend(kCUDA).current_stream(kCUDA))) end_quarantine();
  void* data = take_cached(pinned_size(nbytes));
  if (data == nullptr) data = lock_pages(pinned_size(nbytes));
  return Storage({.data = data, .nbytes = nbytes, .release = &release, .pinned = true});
}

bool is_pinned(const Memory& memory) {
  // Asking about another framework's memory is not worth starting CUDA, which would spoil `fork`.
  if (memory.pinned || !is_active() || memory.data == nullptr) return memory.pinned;
  const AnyContext context;
  cudaPointerAttributes attributes = {};
  OPWRIGHT_CUDA_CHECK(cudaPointerGetAttributes(&attributes, memory.data));
  return attributes.type == cudaMemoryTypeHost;
}

void empty_pinned_cache() {
  end_quarantine();
  const std::lock_guard lock(cache().mutex);
  while (!cache().blocks.empty()) {
    const auto block = cache().blocks.extract(cache().blocks.begin());
    cache().bytes -= block.key();
    const AnyContext context;
    OPWRIGHT_CUDA_CHECK(cudaFreeHost(block.mapped()));
  }
}

}  // namespace opwright::cuda::detail
