#include "opwright/cuda/pinned_memory.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "opwright/cuda/driver.h"

namespace opwright::cuda::detail {
namespace {

constexpr size_t kPinnedCacheLimit = size_t{1} << 30;
constexpr size_t kSmallestStep = 4096;

struct Cache {
  std::mutex mutex;
  std::multimap<size_t, void*> blocks;
  size_t bytes = 0;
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

// A copy in flight holds its tensors, so a block that is released is idle.
void release(const Memory& memory) {
  clean_up([&] {
    if (put_cached(memory.data, pinned_size(memory.nbytes))) return;
    const OutsideCapture outside;
    OPWRIGHT_CUDA_CHECK(cudaFreeHost(memory.data));
  });
}

}  // namespace

Storage allocate_pinned(size_t nbytes) {
  initialize();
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
  const std::lock_guard lock(cache().mutex);
  while (!cache().blocks.empty()) {
    const auto block = cache().blocks.extract(cache().blocks.begin());
    cache().bytes -= block.key();
    const AnyContext context;
    OPWRIGHT_CUDA_CHECK(cudaFreeHost(block.mapped()));
  }
}

}  // namespace opwright::cuda::detail
