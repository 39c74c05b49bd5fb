// The state behind `opwright.cuda`'s streams, events and contexts.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "opwright/core/stream.h"

namespace opwright::cuda::detail {

// Copies share the stream. One that we created goes back when the last of them does.
class StreamObject {
 public:
  static StreamObject create(Device device) {
    const auto give_back = [](const Stream* stream) {
      backend(kCUDA).destroy_stream(*stream);
      delete stream;
    };
    return StreamObject({new Stream(backend(kCUDA).create_stream(device)), give_back});
  }

  static StreamObject current(Device device) {
    return StreamObject(std::make_shared<Stream>(backend(kCUDA).current_stream(device)));
  }

  Stream stream() const { return *stream_; }

 private:
  explicit StreamObject(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {}

  std::shared_ptr<Stream> stream_;
};

// Until it is first recorded it counts as reached. A null stream is the current one.
class EventObject {
 public:
  explicit EventObject(bool timed) : timed_(timed) {}

  void record(const StreamObject* stream) {
    const Stream chosen = choose(stream);
    event_ = std::make_shared<Event>(chosen, timed_);
    device_ = chosen.device;
  }

  void wait(const StreamObject* stream) const {
    if (event_) event_->block(choose(stream));
  }

  bool query() const { return !event_ || event_->is_reached(); }

  std::shared_ptr<const Event> recorded() const { return event_; }

  double elapsed_time(const EventObject& end) const {
    OPWRIGHT_CHECK(timed_ && end.timed_, "both events must be made with enable_timing=True");
    OPWRIGHT_CHECK(event_ && end.event_, "both events must be recorded first");
    OPWRIGHT_CHECK(device_ == end.device_, "the events are on ", device_, " and ", end.device_);
    if (!query() || !end.query()) {
      fail(ErrorKind::Runtime, "both events must have been reached: call synchronize() first");
    }
    return event_->milliseconds_until(*end.event_);
  }

 private:
  static Stream choose(const StreamObject* stream) {
    return stream != nullptr ? stream->stream() : backend(kCUDA).current_stream(kCUDA);
  }

  bool timed_;
  Device device_;
  std::shared_ptr<const Event> event_;
};

// Makes a device, or a stream and its device, current for the length of a `with` block.
class Selection {
 public:
  Selection() = default;
  explicit Selection(Device device) : device_(device) {}
  explicit Selection(const StreamObject& stream)
      : device_(stream.stream().device), stream_(stream) {}

  void enter() {
    if (!device_) return;
    Backend& cuda = backend(kCUDA);
    const Previous previous{cuda.save_device(), cuda.current_stream(*device_)};
    cuda.set_device(device_->index());
    if (stream_) cuda.set_current_stream(stream_->stream());
    history().push_back(previous);
  }

  void exit() {
    if (!device_) return;
    if (history().empty()) fail(ErrorKind::Runtime, "this thread has not entered the context");
    const Previous previous = history().back();
    history().pop_back();
    if (stream_) backend(kCUDA).set_current_stream(previous.stream);
    backend(kCUDA).restore_device(previous.device);
  }

 private:
  struct Previous {
    SavedDevice device;
    Stream stream;
  };

  // Kept by the thread, so that one context can be nested in itself and shared between threads.
  static std::vector<Previous>& history() {
    thread_local std::vector<Previous> entered;
    return entered;
  }

  std::optional<Device> device_;
  std::optional<StreamObject> stream_;
};

}  // namespace opwright::cuda::detail
