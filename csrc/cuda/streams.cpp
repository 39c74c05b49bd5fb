#include "opwright/cuda/streams.h"

#include "opwright/core/device_guard.h"
#include "opwright/core/platform/per_thread.h"
#include "opwright/core/stream.h"

namespace opwright::cuda {

cudaStream_t current_stream(Device device) {
  if (ForeignRuntime* foreign = ForeignScope::active()) {
    return static_cast<cudaStream_t>(foreign->current_stream(resolve_device(device)));
  }
  return detail::native(detail::state_of<detail::Streams>(device).current());
}

namespace detail {

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  OPWRIGHT_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

bool is_capturing(Stream stream) {
  const DeviceGuard guard(stream.device);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t error = cudaStreamIsCapturing(native(stream), &status);
  if (error == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return true;
  }
  check_call(error, "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

Streams::Streams(Device device) : device_(device) {
  default_ = &entries_.emplace_back();
  default_->stream = {device};
}

Stream Streams::acquire() {
  const std::lock_guard lock(mutex_);
  if (!spare_.empty()) {
    const Stream stream = spare_.back();
    spare_.pop_back();
    return stream;
  }
  const DeviceGuard guard(device_);
  const Stream stream{device_, new_stream()};
  entries_.emplace_back().stream = stream;
  return stream;
}

void Streams::give_back(Stream stream) {
  const std::lock_guard lock(mutex_);
  spare_.push_back(stream);
}

Streams::Entry*& Streams::current_entry() {
  auto& by_device = opwright::detail::PerThread<std::vector<Entry*>>::get();
  if (by_device.empty()) by_device.resize(device_count());
  Entry*& entry = by_device[device_.index()];
  if (entry == nullptr) entry = default_;
  return entry;
}

Stream Streams::current() {
  Entry& entry = *current_entry();
  const uint64_t moment = clock_;
  // Threads may share a stream, and the later moment must win.
  uint64_t seen = entry.last_used;
  while (seen < moment && !entry.last_used.compare_exchange_weak(seen, moment)) {
  }
  return entry.stream;
}

void Streams::set_current(Stream stream) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.stream != stream) continue;
    current_entry() = &entry;
    return;
  }
  fail(ErrorKind::Value, "only a stream from create_stream() can be made current");
}

std::vector<Stream> Streams::used_since(uint64_t moment, Stream except) {
  const std::lock_guard lock(mutex_);
  std::vector<Stream> used;
  for (const Entry& entry : entries_) {
    if (entry.last_used >= moment && entry.stream != except) used.push_back(entry.stream);
  }
  return used;
}

}  // namespace detail
}  // namespace opwright::cuda
