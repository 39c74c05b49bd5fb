#include "opwright/cuda/device_memory.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "opwright/core/device_guard.h"

namespace opwright::cuda::detail {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kSmallestBlock = 512;
constexpr size_t kLargestCached = kMebibyte;
constexpr size_t kCacheLimit = 64 * kMebibyte;
constexpr size_t kQuarantineLimit = 256 * kMebibyte;

size_t block_size(size_t nbytes) {
  return nbytes > kLargestCached ? nbytes : std::bit_ceil(std::max(nbytes, kSmallestBlock));
}

}  // namespace

struct DeviceMemory::Block {
  void* data;
  size_t nbytes;
  Stream home;
  uint64_t allocated_at = 0;
  // Given to a stream that may be destroyed at any time, so that we cannot record an event on it.
  std::atomic<bool> is_lent{false};
};

Storage DeviceMemory::allocate(size_t nbytes) {
  if (nbytes == 0) return Storage({.device = device_});
  Streams& streams = state_of<Streams>(device_);
  const Stream stream = streams.current();
  Block* block = take_cached(stream, block_size(nbytes));
  if (block == nullptr) block = take_from_pool(stream, block_size(nbytes));
  block->allocated_at = streams.now();
  allocated_ += nbytes;
  return Storage({.data = block->data,
                  .nbytes = nbytes,
                  .device = device_,
                  .release = &release,
                  .context = block});
}

void DeviceMemory::release(const Memory& memory) {
  clean_up([&] {
    DeviceMemory& owner = state_of<DeviceMemory>(memory.device);
    owner.allocated_ -= memory.nbytes;
    owner.put_back(static_cast<Block*>(memory.context));
  });
}

void DeviceMemory::lend(const Memory& memory, Stream stream) {
  if (!owns(memory)) return;
  auto& block = *static_cast<Block*>(memory.context);
  if (stream != block.home) block.is_lent = true;
}

void DeviceMemory::create_pool() {
  std::call_once(pool_once_, [this] {
    const DeviceGuard guard(device_);
    reclaimer_ = {device_, new_stream()};
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device_.index();
    cudaMemPool_t pool = nullptr;
    OPWRIGHT_CUDA_CHECK(cudaMemPoolCreate(&pool, &properties));
    // By default, every synchronisation would empty the pool.
    uint64_t keep = UINT64_MAX;
    OPWRIGHT_CUDA_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    pool_ = pool;
  });
}

DeviceMemory::Block* DeviceMemory::take_cached(Stream stream, size_t nbytes) {
  const std::lock_guard lock(mutex_);
  const auto shelf = cached_.find({stream.handle, nbytes});
  if (shelf == cached_.end() || shelf->second.empty()) return nullptr;
  Block* block = shelf->second.back();
  shelf->second.pop_back();
  cached_bytes_ -= nbytes;
  return block;
}

DeviceMemory::Block* DeviceMemory::take_from_pool(Stream stream, size_t nbytes) {
  create_pool();
  if (quarantined_bytes_ > kQuarantineLimit) synchronize();
  const DeviceGuard guard(device_);
  void* data = nullptr;
  cudaError_t error = cudaMallocFromPoolAsync(&data, nbytes, pool_, native(stream));
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    empty_cache();
    error = cudaMallocFromPoolAsync(&data, nbytes, pool_, native(stream));
  }
  if (error != cudaSuccess) fail_allocation(error, nbytes);
  return new Block{data, nbytes, stream};
}

void DeviceMemory::fail_allocation(cudaError_t error, size_t nbytes) const {
  cudaGetLastError();
  size_t free = 0;
  size_t total = 0;
  OPWRIGHT_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  // A size beyond all reason may come back as an invalid argument.
  if (error != cudaErrorMemoryAllocation && nbytes <= total) fail_call(error, "an allocation");
  fail(ErrorKind::OutOfMemory, "CUDA out of memory: cannot allocate ", nbytes, " bytes on ",
       device_, ", which has ", free / kMebibyte, " MiB free of ", total / kMebibyte,
       " MiB; this extension's tensors hold ", allocated_ / kMebibyte, " MiB");
}

void DeviceMemory::put_back(Block* block) {
  const std::vector<Stream> other_users =
      state_of<Streams>(device_).used_since(block->allocated_at, block->home);
  {
    const std::lock_guard lock(mutex_);
    if (block->is_lent) return quarantine(block);
    if (other_users.empty() && block->nbytes <= kLargestCached && cached_bytes_ < kCacheLimit) {
      cached_[{block->home.handle, block->nbytes}].push_back(block);
      cached_bytes_ += block->nbytes;
      return;
    }
  }
  // No event can order the free after a stream that is being captured.
  if (!is_capturing(block->home) && std::ranges::none_of(other_users, is_capturing)) {
    return return_to_pool(block, other_users);
  }
  const std::lock_guard lock(mutex_);
  quarantine(block);
}

void DeviceMemory::quarantine(Block* block) {
  quarantined_.push_back(block);
  quarantined_bytes_ += block->nbytes;
}

void DeviceMemory::return_to_pool(Block* block, const std::vector<Stream>& other_users) {
  const DeviceGuard guard(device_);
  const OutsideCapture outside;
  const Stream last = other_users.empty() ? block->home : reclaimer_;
  Backend& owner = backend(kCUDA);
  owner.wait_stream(last, block->home);
  for (const Stream user : other_users) owner.wait_stream(last, user);
  OPWRIGHT_CUDA_CHECK(cudaFreeAsync(block->data, native(last)));
  delete block;
}

void DeviceMemory::synchronize() {
  // Taken first: what is released during the wait may have been used after the wait began.
  std::vector<Block*> cleared;
  {
    const std::lock_guard lock(mutex_);
    cleared.swap(quarantined_);
    quarantined_bytes_ = 0;
  }
  const DeviceGuard guard(device_);
  OPWRIGHT_CUDA_CHECK(cudaDeviceSynchronize());
  for (Block* block : cleared) return_to_pool(block, {});
}

void DeviceMemory::empty_cache() {
  if (pool_ == nullptr) return;  // the device was never used, and must not get a context now
  std::map<Shelf, std::vector<Block*>> cached;
  {
    const std::lock_guard lock(mutex_);
    cached.swap(cached_);
    cached_bytes_ = 0;
  }
  for (const auto& [shelf, blocks] : cached) {
    for (Block* block : blocks) return_to_pool(block, {});
  }
  // The pool keeps a block until the host has seen its free complete, and the first wait ends by
  // queueing the frees of the quarantine.
  synchronize();
  synchronize();
  const DeviceGuard guard(device_);
  OPWRIGHT_CUDA_CHECK(cudaMemPoolTrimTo(pool_, 0));
}

void DeviceMemory::open_to(Device peer) {
  create_pool();
  const std::lock_guard lock(mutex_);
  if (!tried_peers_.insert(peer.index()).second) return;
  int reachable = 0;
  OPWRIGHT_CUDA_CHECK(cudaDeviceCanAccessPeer(&reachable, peer.index(), device_.index()));
  if (reachable == 0) return;
  cudaMemAccessDesc access = {};
  access.location.type = cudaMemLocationTypeDevice;
  access.location.id = peer.index();
  access.flags = cudaMemAccessFlagsProtReadWrite;
  const DeviceGuard guard(device_);
  // A device has a limit on its peers. Past it the driver copies through the host, which is right.
  if (cudaMemPoolSetAccess(pool_, &access, 1) != cudaSuccess) cudaGetLastError();
}

}  // namespace opwright::cuda::detail
