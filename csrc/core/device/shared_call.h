// The one rule for a call whose device tensors come from several frameworks, with or without
// Python.
//
// The call has a host, whose current stream runs it and whose allocator serves it. Every other
// framework is a guest: the call comes after the work that it has queued and before the work that
// it queues next, and its memory stays valid until the call's work is done.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "opwright/core/stream.h"

namespace opwright {

// A tensor argument that is on a device.
struct DeviceArgument {
  // How a framework that shows us no stream is kept from the memory while the call's work runs.
  enum class Protection : uint8_t {
    OurStream,  // the tensor is one of ours
    Hold,       // it cannot free what we hold
    Wait,       // it would touch the memory even so, or objects to its being held
  };

  const TensorBase* tensor = nullptr;
  ForeignRuntime* runtime = nullptr;  // if null, the data is ready for our current stream
  Protection protection = Protection::OurStream;
  Stream owners_stream{};  // these two are filled in by the call
  Stream calls_stream{};
};

// Whichever of `runtimes` is recording a graph on its current stream of `device`, or null.
ForeignRuntime* capturing_runtime(std::span<ForeignRuntime* const> runtimes, Device device);

// The host is the first of these that exists:
//   1. a framework that is capturing a graph, which would miss work on any other stream
//   2. `preferred`, which will own the results and so must be the one to allocate them
//   3. the framework of the first argument that has a runtime
//   4. ourselves, which is null
// `present` are all the frameworks in the process, and `device` is the one the call works on.
ForeignRuntime* choose_host(std::span<const DeviceArgument> arguments, ForeignRuntime* preferred,
                            std::span<ForeignRuntime* const> present, Device device);

// While one exists, this thread works for `host`. The arguments must outlive it.
class SharedCall final : ForeignRuntime {
 public:
  SharedCall(ForeignRuntime* host, std::span<DeviceArgument> arguments);
  SharedCall(const SharedCall&) = delete;
  SharedCall& operator=(const SharedCall&) = delete;
  ~SharedCall() = default;

  ForeignRuntime* host() const { return host_; }

  // Gives the arguments back. Call it once the work is queued, and also if the kernel fails part
  // way. It asks nothing of any runtime, and does nothing the second time.
  void finish();
  // Whether `finish` may wait for a device.
  bool may_block() const;

 private:
  StreamHandle current_stream(Device device) override;
  Storage allocate(Device device, size_t nbytes) override {
    return host_->allocate(device, nbytes);
  }
  std::optional<int> current_device() override { return host_->current_device(); }

  ForeignRuntime* host_;
  std::span<DeviceArgument> arguments_;
  std::optional<Stream> known_stream_;  // asking the host may take the GIL
  ForeignScope scope_;
};

}  // namespace opwright
