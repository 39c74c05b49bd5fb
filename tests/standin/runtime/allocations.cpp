// Page protection that turns a wrong access into a fault: by the host, by the other device, after
// a free, or past the end. A kernel's first touch of an allocation faults too, and opens it.
#include "allocations.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "machine.h"

namespace standin {
namespace {

constexpr size_t kAddressSpace = size_t{1} << 39;
constexpr size_t kLargestFilled = size_t{64} << 20;  // larger ones stay untouched, and cost nothing
constexpr std::byte kJunk{0xA5};
constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::byte* arena = nullptr;
size_t arena_used = 0;
auto& allocations = *new std::map<const std::byte*, Allocation>;
auto& exposed = *new std::vector<Allocation*>;
int running_device = kHost;
struct sigaction previous_handler;

size_t whole_pages(size_t bytes) {
  const auto page = static_cast<size_t>(getpagesize());
  return (bytes + page - 1) / page * page;
}

void protect(const Allocation& allocation, int access) {
  mprotect(allocation.data, whole_pages(allocation.bytes), access);
}

bool written_past_end(const Allocation& allocation) {
  return std::any_of(allocation.data + allocation.bytes,
                     allocation.data + whole_pages(allocation.bytes),
                     [](std::byte byte) { return byte != kJunk; });
}

void on_segmentation_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const auto* address = static_cast<const std::byte*>(info->si_addr);
  if (kernel_is_running()) {
    Allocation* allocation = find_allocation(address);
    if (allocation != nullptr && allocation->device == running_device) return expose(*allocation);
    fault(cudaErrorIllegalAddress);
  }
  if (address >= arena && address < arena + kAddressSpace) {
    constexpr std::string_view kText = "stand-in: the host touched device memory or freed memory\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kText.data(), kText.size());
  }
  sigaction(SIGSEGV, &previous_handler, nullptr);  // the access is retried, and ends the process
}

// Test runners install handlers of their own, so ours is put back whenever it is needed.
void catch_faults() {
  struct sigaction ours = {};
  struct sigaction found = {};
  ours.sa_sigaction = on_segmentation_fault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGSEGV, &ours, &found);
  if (found.sa_sigaction != on_segmentation_fault) previous_handler = found;
}

}  // namespace

Allocation& map_allocation(int device, size_t bytes) {
  if (arena == nullptr) {
    arena = static_cast<std::byte*>(mmap(nullptr, kAddressSpace, PROT_NONE, kMapping, -1, 0));
    catch_faults();
  }
  const size_t with_guard_page = whole_pages(bytes) + whole_pages(1);
  require(arena != MAP_FAILED && with_guard_page <= kAddressSpace - arena_used,
          cudaErrorMemoryAllocation);
  std::byte* data = arena + arena_used;
  arena_used += with_guard_page;

  Allocation& allocation = allocations[data] = {data, bytes, device};
  protect(allocation, PROT_READ | PROT_WRITE);
  std::fill(bytes > kLargestFilled ? data + bytes : data, data + whole_pages(bytes), kJunk);
  if (device != kHost) protect(allocation, PROT_NONE);
  return allocation;
}

void unmap_allocation(Allocation& allocation) {
  const std::byte* key = allocation.data;
  madvise(allocation.data, whole_pages(allocation.bytes), MADV_DONTNEED);
  protect(allocation, PROT_NONE);
  allocations.erase(key);
}

Allocation* find_allocation(const void* address) {
  auto after = allocations.upper_bound(static_cast<const std::byte*>(address));
  if (after == allocations.begin()) return nullptr;
  Allocation& candidate = (--after)->second;
  return candidate.holds(address, 1) ? &candidate : nullptr;
}

void expose(Allocation& allocation) {
  if (allocation.device == kHost) return;
  protect(allocation, PROT_READ | PROT_WRITE);
  exposed.push_back(&allocation);
}

DeviceAccess::DeviceAccess(int device) {
  catch_faults();
  running_device = device;
}

DeviceAccess::~DeviceAccess() {
  for (const Allocation* allocation : exposed) {
    if (written_past_end(*allocation)) set_sticky_error(cudaErrorIllegalAddress);
  }
  for (const Allocation* allocation : exposed) protect(*allocation, PROT_NONE);
  exposed.clear();
  running_device = kHost;
}

}  // namespace standin
