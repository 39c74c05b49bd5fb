// Streams, events and graphs. Work is put off for as long as CUDA's ordering rules allow, so a
// missing wait reads stale data every time rather than once in a while.
#include <algorithm>
#include <chrono>
#include <deque>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "machine.h"

using Work = std::function<void()>;
using Clock = std::chrono::steady_clock;

struct CUuserObject_st {
  std::shared_ptr<void> data;
};

struct CUgraph_st {
  std::vector<Work> work;
  std::vector<std::shared_ptr<void>> retained;
  bool is_spoilt = false;
};

struct CUstream_st {
  int device = 0;
  bool is_blocking = false;  // it and the default stream wait for each other
  std::deque<Work> queue;
  size_t finished = 0;
  size_t last_used = 0;
  int polls = 0;
  CUgraph_st* capture = nullptr;

  size_t end() const { return finished + queue.size(); }

  void run_to(size_t position) {
    while (finished < position) {
      const Work work = std::move(queue.front());
      queue.pop_front();
      ++finished;
      work();
    }
  }

  // Polling makes progress in the end, or a loop that waits by polling would never finish.
  void poll(size_t position) {
    if (finished < position && ++polls % 1000 == 0) run_to(position);
    standin::require(finished >= position, cudaErrorNotReady);
  }
};

struct CUevent_st {
  int device;
  bool timed;
  CUstream_st* stream = nullptr;
  size_t position = 0;
  std::shared_ptr<Clock::time_point> time = nullptr;
};

namespace standin {
namespace {

constexpr size_t kQueueDepth = 4096;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

// The first of them are the devices' default streams. Never destroyed: tensors may outlive statics.
std::vector<CUstream_st*>& streams() {
  static auto* all = [] {
    auto* defaults = new std::vector<CUstream_st*>;
    for (int device = 0; device < kDeviceCount; ++device) {
      defaults->push_back(new CUstream_st);
      defaults->back()->device = device;
    }
    return defaults;
  }();
  return *all;
}

CUstream_st& resolve(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) {
    return *streams()[current_device];
  }
  require(std::ranges::count(streams(), stream) != 0, cudaErrorInvalidResourceHandle);
  return *stream;
}

// As in CUDA, breaking a rule of capture spoils the graph, even if the caller ignores the error.
void require_uncaptured(const CUstream_st& stream, cudaError_t error) {
  if (stream.capture != nullptr) stream.capture->is_spoilt = true;
  require(stream.capture == nullptr, error);
}

// The streams that work on `stream` waits for without being asked to.
std::vector<CUstream_st*> implicit_partners(const CUstream_st& stream) {
  CUstream_st* usual = streams()[stream.device];
  if (&stream != usual)
    return stream.is_blocking ? std::vector{usual} : std::vector<CUstream_st*>();
  std::vector<CUstream_st*> blocking;
  std::ranges::copy_if(streams(), std::back_inserter(blocking), [&](const CUstream_st* each) {
    return each->is_blocking && each->device == stream.device;
  });
  return blocking;
}

// The stream, ready for work that no graph can hold.
CUstream_st& uncaptured(cudaStream_t stream) {
  CUstream_st& resolved = resolve(stream);
  require_uncaptured(resolved, cudaErrorStreamCaptureUnsupported);
  for (CUstream_st* partner : implicit_partners(resolved)) {
    require_uncaptured(*partner, cudaErrorStreamCaptureImplicit);
    if (partner->queue.empty()) continue;
    resolved.queue.emplace_back(
        [partner, position = partner->end()] { partner->run_to(position); });
  }
  return resolved;
}

}  // namespace

void enqueue(cudaStream_t stream, Work work) {
  static size_t clock = 0;
  if (CUgraph_st* graph = resolve(stream).capture) return graph->work.push_back(std::move(work));
  CUstream_st& target = uncaptured(stream);
  target.queue.push_back(std::move(work));
  target.last_used = ++clock;
  if (target.queue.size() > kQueueDepth) target.run_to(target.end() - kQueueDepth);
}

int device_of(cudaStream_t stream) { return resolve(stream).device; }

void drain_device(int device) {
  // The newest work goes first, which is the order that careless code least expects.
  std::vector<CUstream_st*> order = streams();
  std::ranges::sort(order, std::greater{}, &CUstream_st::last_used);
  for (CUstream_st* stream : order) {
    if (stream->device == device) stream->run_to(stream->end());
  }
}

void refuse_during_capture() {
  if (capture_mode == cudaStreamCaptureModeRelaxed) return;
  for (const CUstream_st* each : streams()) {
    require_uncaptured(*each, cudaErrorStreamCaptureUnsupported);
  }
}

}  // namespace standin

using namespace standin;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api([&] {
    *stream = streams().emplace_back(new CUstream_st);
    (*stream)->device = current_device;
    (*stream)->is_blocking = flags != cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api([&] {
    CUstream_st& polled = uncaptured(stream);
    polled.poll(polled.end());
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&] {
    refuse_during_capture();
    CUstream_st& awaited = uncaptured(stream);
    awaited.run_to(awaited.end());
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return api([&] {
    if (event->stream == nullptr) return;
    require_uncaptured(resolve(stream), cudaErrorStreamCaptureIsolation);
    enqueue(stream, [awaited = *event] { awaited.stream->run_to(awaited.position); });
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&] { *event = new CUevent_st{current_device, flags != cudaEventDisableTiming}; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api([&] { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api([&] {
    require(device_of(stream) == event->device, cudaErrorInvalidResourceHandle);
    event->stream = &uncaptured(stream);
    if (event->timed) {
      event->time = std::make_shared<Clock::time_point>();
      enqueue(stream, [time = event->time] { *time = Clock::now(); });
    }
    event->position = event->stream->end();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api([&] {
    refuse_during_capture();
    if (event->stream != nullptr) event->stream->poll(event->position);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api([&] {
    refuse_during_capture();
    if (event->stream != nullptr) event->stream->run_to(event->position);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api([&] {
    require(start->time && end->time && start->device == end->device,
            cudaErrorInvalidResourceHandle);
    start->stream->poll(start->position);
    end->stream->poll(end->position);
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return api([&] {
    require(&uncaptured(stream) == stream, cudaErrorStreamCaptureUnsupported);
    stream->capture = new CUgraph_st;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api([&] {
    *graph = std::exchange(resolve(stream).capture, nullptr);
    require(*graph != nullptr, cudaErrorInvalidValue);
    require(!(*graph)->is_spoilt, cudaErrorStreamCaptureInvalidated);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api([&] {
    for (const CUstream_st* partner : implicit_partners(resolve(stream))) {
      require(partner->capture == nullptr, cudaErrorStreamCaptureImplicit);
    }
    *status = resolve(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                                 : cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* /*id*/, cudaGraph_t* graph) {
  const cudaError_t error = cudaStreamIsCapturing(stream, status);
  return error != cudaSuccess ? error : api([&] { *graph = resolve(stream).capture; });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api([&] { std::swap(*mode, capture_mode); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return api([&] { *runnable = new CUgraph_st(*graph); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return api([&] {
    for (const Work& work : runnable->work) enqueue(stream, work);
    enqueue(stream, [until_done = runnable->retained] {});
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&] { delete graph; });
}

// Only as one reference, which then moves to a graph.
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, void (*destroy)(void*),
                                 unsigned references, unsigned flags) {
  return api([&] {
    require(references == 1 && flags == cudaUserObjectNoDestructorSync, cudaErrorInvalidValue);
    *object = new CUuserObject_st{{data, destroy}};
  });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return api([&] {
    require(graph != nullptr && count == 1 && flags == cudaGraphUserObjectMove,
            cudaErrorInvalidValue);
    graph->retained.push_back(std::unique_ptr<CUuserObject_st>(object)->data);
  });
}
