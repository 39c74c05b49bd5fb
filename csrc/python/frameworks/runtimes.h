// What Python's frameworks are to core's rule for sharing a call, in shared_call.h.
#pragma once

#include "opwright/core/device/shared_call.h"
#include "opwright/python/frameworks/arrays.h"

namespace opwright::python {

// Null unless the array is PyTorch's or CuPy's.
ForeignRuntime* runtime_of(PyObject* array, ArrayKind kind);

// Those of PyTorch and CuPy that the process may be using on a device.
class PresentRuntimes {
 public:
  PresentRuntimes();
  std::span<ForeignRuntime* const> all() const { return {runtimes_, count_}; }

 private:
  ForeignRuntime* runtimes_[2] = {};
  size_t count_ = 0;
};

// `tensor` is borrowed from `array`.
DeviceArgument device_argument(const TensorBase& tensor, PyObject* array, ArrayKind kind,
                               bool is_written);

// A SharedCall for a thread that holds the GIL. It finishes at the latest when it goes.
class HostedCall {
 public:
  HostedCall(ForeignRuntime* host, std::span<DeviceArgument> arguments) : call_(host, arguments) {}
  HostedCall(const HostedCall&) = delete;
  HostedCall& operator=(const HostedCall&) = delete;
  ~HostedCall();

  ForeignRuntime* host() const { return call_.host(); }
  void finish();

 private:
  SharedCall call_;
};

}  // namespace opwright::python
