#include "opwright/cuda/in_flight.h"

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "opwright/core/stream.h"
#include "opwright/cuda/device_memory.h"
#include "opwright/cuda/streams.h"

namespace opwright::cuda::detail {
namespace {

struct Held {
  Held(TensorBase tensor, Stream stream) : tensor(std::move(tensor)), until(stream) {}

  TensorBase tensor;
  Event until;
};

// A graph may be replayed for as long as it, or anything made from it, exists.
struct Captured {
  explicit Captured(TensorBase tensor) : tensor(std::move(tensor)) {}

  TensorBase tensor;
  std::atomic<bool> is_graph_gone{false};
};

// CUDA tells of the graph's end on a thread where nothing may call it, so that only sets the flag.
void tie_to_graph(Captured& captured, Stream stream) {
  const DeviceGuard guard(stream.device);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  OPWRIGHT_CUDA_CHECK(cudaStreamGetCaptureInfo(native(stream), &status, nullptr, &graph));
  const auto mark_gone = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  cudaUserObject_t tie = nullptr;
  OPWRIGHT_CUDA_CHECK(cudaUserObjectCreate(&tie, &captured.is_graph_gone, mark_gone, 1,
                                           cudaUserObjectNoDestructorSync));
  OPWRIGHT_CUDA_CHECK(cudaGraphRetainUserObject(graph, tie, 1, cudaGraphUserObjectMove));
}

// A list for each stream, since only there does work finish in order.
struct InFlight {
  std::mutex mutex;
  std::map<std::pair<int, StreamHandle>, std::list<Held>> by_stream;
  std::list<Captured> captured;
};

InFlight& in_flight() {
  static InFlight& shared = *new InFlight;
  return shared;
}

}  // namespace

void keep_alive(const TensorBase& tensor, Stream stream) {
  if (DeviceMemory::owns(tensor.memory())) return;
  const std::lock_guard lock(in_flight().mutex);
  if (is_capturing(stream)) return tie_to_graph(in_flight().captured.emplace_back(tensor), stream);
  in_flight().by_stream[{stream.device.index(), stream.handle}].emplace_back(tensor, stream);
}

void release_finished() {
  // Destroyed after the lock is let go: a borrowed tensor's deleter takes the GIL.
  std::list<Held> finished;
  std::list<Captured> forgotten;
  const std::lock_guard lock(in_flight().mutex);
  auto& captured = in_flight().captured;
  for (auto each = captured.begin(); each != captured.end();) {
    const auto next = std::next(each);
    if (each->is_graph_gone) forgotten.splice(forgotten.end(), captured, each);
    each = next;
  }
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
