// The API's allocation, copy and fill calls.
#include <array>
#include <cstring>

#include "allocations.h"
#include "machine.h"

struct CUmemPoolHandle_st {
  int device;
};

namespace standin {
namespace {

constexpr size_t kCapacity = size_t{8} << 30;
std::array<size_t, kDeviceCount> used = {};
size_t bus_bytes = 0;

void* allocate_on(int device, size_t bytes) {
  refuse_during_capture();
  require(bytes <= kCapacity - used[device], cudaErrorMemoryAllocation);
  if (bytes == 0) return nullptr;
  used[device] += bytes;
  return map_allocation(device, bytes).data;
}

// As in a real pool, the bytes can be had again as soon as their free is queued.
Allocation& begin_free(void* data, bool on_host) {
  refuse_during_capture();
  Allocation* allocation = find_allocation(data);
  require(allocation != nullptr && allocation->data == data && !allocation->free_is_queued &&
              (allocation->device == kHost) == on_host,
          cudaErrorInvalidValue);
  allocation->free_is_queued = true;
  if (!on_host) used[allocation->device] -= allocation->bytes;
  return *allocation;
}

// One side of a copy. Pageable memory gets no more care than pinned: its copy is put off too.
struct Range {
  Range(const void* data, size_t bytes) : data(data) {
    const Allocation* allocation = find_allocation(data);
    if (allocation == nullptr) return;
    require(allocation->holds(data, bytes), cudaErrorInvalidValue);
    device = allocation->device;
    is_mapped = true;
  }

  // False if it was freed while its work waited.
  bool open() const {
    Allocation* allocation = find_allocation(data);
    if (allocation != nullptr) expose(*allocation);
    return allocation != nullptr || !is_mapped;
  }

  const void* data;
  int device = kHost;
  bool is_mapped = false;
};

void enqueue_on_ranges(cudaStream_t stream, Range to, Range from, std::function<void()> work) {
  enqueue(stream, [to, from, work = std::move(work), device = device_of(stream)] {
    const DeviceAccess access(device);
    if (!to.open() || !from.open()) return set_sticky_error(cudaErrorIllegalAddress);
    work();
  });
}

cudaMemcpyKind direction(const Range& to, const Range& from) {
  return static_cast<cudaMemcpyKind>((from.device != kHost ? 2 : 0) + (to.device != kHost ? 1 : 0));
}

// Stricter than CUDA, which lets any stream copy: on the wrong device's, nothing is in order.
void check_stream_is_on(const Range& range, cudaStream_t stream) {
  require(range.device == kHost || range.device == device_of(stream), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace standin

using namespace standin;

// Lets a test see, through ctypes, how much has been sent to, from and between the devices.
extern "C" [[gnu::visibility("default")]] size_t standin_bus_bytes() { return bus_bytes; }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api([&] {
    *free = kCapacity - used[current_device];
    *total = kCapacity;
  });
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  return api([&] { *data = allocate_on(current_device, bytes); });
}

cudaError_t cudaFree(void* data) {
  return api([&] {
    if (data == nullptr) return;
    Allocation& allocation = begin_free(data, false);
    drain_device(allocation.device);
    unmap_allocation(allocation);
  });
}

cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned /*flags*/) {
  return api([&] {
    refuse_during_capture();
    require(bytes <= kCapacity, cudaErrorMemoryAllocation);
    *data = map_allocation(kHost, bytes).data;
  });
}

cudaError_t cudaFreeHost(void* data) {
  return api([&] { unmap_allocation(begin_free(data, true)); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data) {
  return api([&] {
    const Range range(data, 1);
    attributes->device = range.device;
    attributes->type = range.device != kHost ? cudaMemoryTypeDevice
                       : range.is_mapped     ? cudaMemoryTypeHost
                                             : cudaMemoryTypeUnregistered;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api([&] {
    require(properties->allocType == cudaMemAllocationTypePinned &&
                properties->location.type == cudaMemLocationTypeDevice,
            cudaErrorInvalidValue);
    *pool = new CUmemPoolHandle_st{properties->location.id};
  });
}

// Nothing is pooled here, and only copies cross devices, so these three have nothing to change.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void* value) {
  return api([&] { require(pool != nullptr && value != nullptr, cudaErrorInvalidValue); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, size_t) {
  return api([&] { require(access->location.id != pool->device, cudaErrorInvalidDevice); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return api([&] { require(pool != nullptr, cudaErrorInvalidValue); });
}

cudaError_t cudaMallocFromPoolAsync(void** data, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api([&] {
    require(device_of(stream) == pool->device, cudaErrorInvalidValue);
    *data = allocate_on(pool->device, bytes);
  });
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  return api([&] {
    Allocation& allocation = begin_free(data, false);
    require(device_of(stream) == allocation.device, cudaErrorInvalidValue);
    enqueue(stream, [&allocation] { unmap_allocation(allocation); });
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api([&] {
    if (bytes == 0) return;
    const Range target(to, bytes);
    const Range source(from, bytes);
    require(kind == cudaMemcpyDefault || kind == direction(target, source), cudaErrorInvalidValue);
    check_stream_is_on(target, stream);
    check_stream_is_on(source, stream);
    if (target.device != source.device) bus_bytes += bytes;
    enqueue_on_ranges(stream, target, source, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t error = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  return error != cudaSuccess ? error : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return api([&] {
    const Range target(to, bytes);
    const Range source(from, bytes);
    require(target.device == to_device && source.device == from_device, cudaErrorInvalidValue);
    bus_bytes += bytes;
    enqueue_on_ranges(stream, target, source, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaMemsetAsync(void* data, int byte, size_t bytes, cudaStream_t stream) {
  return api([&] {
    if (bytes == 0) return;
    const Range target(data, bytes);
    require(target.device == device_of(stream), cudaErrorInvalidValue);
    enqueue_on_ranges(stream, target, target, [=] { std::memset(data, byte, bytes); });
  });
}
