// Streams, events and graphs. Work is put off for as long as CUDA's ordering rules allow, so a
// missing wait reads stale data every time rather than once in a while.
#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "machine.h"

using Work = std::function<void()>;
using Clock = std::chrono::steady_clock;

struct CUgraph_st {
  std::vector<Work> work;
};

struct CUstream_st {
  int device = 0;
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
int captures = 0;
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

CUstream_st& uncaptured(cudaStream_t stream) {
  CUstream_st& resolved = resolve(stream);
  require(resolved.capture == nullptr, cudaErrorStreamCaptureUnsupported);
  return resolved;
}

}  // namespace

void enqueue(cudaStream_t stream, Work work) {
  static size_t clock = 0;
  CUstream_st& target = resolve(stream);
  if (target.capture != nullptr) return target.capture->work.push_back(std::move(work));
  target.queue.push_back(std::move(work));
  target.last_used = ++clock;
  if (target.queue.size() > kQueueDepth) target.run_to(target.finished + 1);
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
  require(captures == 0 || capture_mode == cudaStreamCaptureModeRelaxed,
          cudaErrorStreamCaptureUnsupported);
}

}  // namespace standin

using namespace standin;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api([&] {
    require(flags == cudaStreamNonBlocking, cudaErrorNotSupported);
    *stream = streams().emplace_back(new CUstream_st);
    (*stream)->device = current_device;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api([&] { uncaptured(stream).poll(resolve(stream).end()); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&] {
    refuse_during_capture();
    uncaptured(stream).run_to(resolve(stream).end());
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return api([&] {
    if (event->stream == nullptr) return;
    require(resolve(stream).capture == nullptr, cudaErrorStreamCaptureIsolation);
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
    ++captures;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api([&] {
    *graph = std::exchange(resolve(stream).capture, nullptr);
    require(*graph != nullptr, cudaErrorInvalidValue);
    --captures;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api([&] {
    *status = resolve(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                                 : cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api([&] { std::swap(*mode, capture_mode); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return api([&] { *runnable = graph; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return api([&] {
    for (const Work& work : runnable->work) enqueue(stream, work);
  });
}
