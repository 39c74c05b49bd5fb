// Events, and sharing a device's streams and memory with another framework.
#pragma once

#include <cstddef>
#include <optional>

#include "opwright/core/backend.h"
#include "opwright/core/call/context.h"

namespace opwright {

// The point that a stream has reached in its queue when this is made.
class Event {
 public:
  explicit Event(Stream stream, bool timed = false)
      : owner_(backend(stream.device.type())), handle_(owner_.record_event(stream, timed)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { owner_.destroy_event(handle_); }

  // Holds back whatever is queued on `stream` from now on. The host does not wait.
  void block(Stream stream) const { owner_.wait_event(stream, handle_); }

  bool is_reached() const { return owner_.is_reached(handle_); }
  void synchronize() const { owner_.synchronize_event(handle_); }
  double milliseconds_until(const Event& end) const {
    return owner_.elapsed_milliseconds(handle_, end.handle_);
  }

 private:
  Backend& owner_;
  EventHandle handle_;
};

// The stream that this thread's work on `device` goes to.
inline StreamHandle current_stream(Device device) {
  return backend(device.type()).current_stream(device).handle;
}

// Makes `tensor` safe to use on another framework's stream: that stream waits for ours, and the
// memory is not reused while it may still be at work.
void hand_over(const TensorBase& tensor, StreamHandle consumer);

// Makes our stream wait for what `consumer` has been asked to do with `tensor` so far.
void take_back(const TensorBase& tensor, StreamHandle consumer);

// Another framework's current streams and device allocator. Called without the GIL.
class ForeignRuntime {
 public:
  virtual StreamHandle current_stream(Device device) = 0;
  virtual Storage allocate(Device device, size_t nbytes) = 0;
  // For a framework whose current device can differ from the driver's.
  virtual std::optional<int> current_device() { return std::nullopt; }

 protected:
  ~ForeignRuntime() = default;
};

// While one exists, a backend that shares its devices with the given runtime takes this thread's
// streams and memory from there, and finds it in `ForeignScope::active()`. Null brings back our
// own.
using ForeignScope = detail::ContextScope<&detail::CallContext::runtime>;

}  // namespace opwright
