// Stream-ordered device memory. A block is reused only after every stream that may have touched it
// is done with it, so callers never say where they used one.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "opwright/cuda/streams.h"

namespace opwright::cuda::detail {

// The memory of one device: CUDA's own pool, behind a cache of small blocks that spares a small
// operation two driver calls.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device device) : device_(device) {}

  Storage allocate(size_t nbytes);
  size_t allocated() const { return allocated_; }

  // Waits for the device, and gives the driver all that no tensor holds.
  void empty_cache();
  void synchronize();

  // Lets copies to and from `peer` go straight over the bus, where the hardware can.
  void open_to(Device peer);

  static bool owns(const Memory& memory) { return memory.release == &release; }
  static void lend(const Memory& memory, Stream stream);

 private:
  struct Block;
  using Shelf = std::pair<StreamHandle, size_t>;

  static void release(const Memory& memory);

  void create_pool();
  Block* take_cached(Stream stream, size_t nbytes);
  Block* take_from_pool(Stream stream, size_t nbytes);
  [[noreturn]] void fail_allocation(cudaError_t error, size_t nbytes) const;
  void put_back(Block* block);
  void quarantine(Block* block);  // with the lock held
  void return_to_pool(Block* block, const std::vector<Stream>& other_users);

  Device device_;
  std::atomic<size_t> allocated_{0};

  std::once_flag pool_once_;
  std::atomic<cudaMemPool_t> pool_{nullptr};
  Stream reclaimer_;  // frees what several streams used, so that none waits for another

  std::mutex mutex_;
  std::map<Shelf, std::vector<Block*>> cached_;
  size_t cached_bytes_ = 0;
  std::vector<Block*> quarantined_;
  std::atomic<size_t> quarantined_bytes_{0};
  std::set<int> tried_peers_;
};

}  // namespace opwright::cuda::detail
