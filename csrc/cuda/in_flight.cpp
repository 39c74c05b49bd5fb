#include "opwright/cuda/in_flight.h"

#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "opwright/core/stream.h"
#include "opwright/cuda/device_memory.h"

namespace opwright::cuda::detail {
namespace {

struct Held {
  Held(TensorBase tensor, Stream stream) : tensor(std::move(tensor)), until(stream) {}

  TensorBase tensor;
  Event until;
};

// A list for each stream, since only there does work finish in order.
struct InFlight {
  std::mutex mutex;
  std::map<std::pair<int, StreamHandle>, std::list<Held>> by_stream;
  std::list<TensorBase> captured;  // a graph may be replayed at any time
};

InFlight& in_flight() {
  static InFlight& shared = *new InFlight;
  return shared;
}

}  // namespace

void keep_alive(const TensorBase& tensor, Stream stream) {
  if (DeviceMemory::owns(tensor.memory())) return;
  const std::lock_guard lock(in_flight().mutex);
  if (is_capturing(stream)) return in_flight().captured.push_back(tensor);
  in_flight().by_stream[{stream.device.index(), stream.handle}].emplace_back(tensor, stream);
}

void release_finished() {
  // Destroyed after the lock is let go: a borrowed tensor's deleter takes the GIL.
  std::list<Held> finished;
  const std::lock_guard lock(in_flight().mutex);
  auto& by_stream = in_flight().by_stream;
  if (by_stream.empty()) return;
  const OutsideCapture outside;
  for (auto& [stream, queue] : by_stream) {
    while (!queue.empty() && queue.front().until.is_reached()) {
      finished.splice(finished.end(), queue, queue.begin());
    }
  }
  std::erase_if(by_stream, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace opwright::cuda::detail
