// Whether CUDA can be used in this process, and what the backend's parts share.
#pragma once

#include <vector>

#include "opwright/core/backend.h"
#include "opwright/cuda/contexts.h"
#include "opwright/cuda/launch.h"

namespace opwright::cuda::detail {

// Initialises CUDA.
int device_count();

// True once initialised, and never in a forked child. Makes no CUDA call.
bool is_active() noexcept;

// The answer of `cudaStreamQuery` or `cudaEventQuery`, which report "not yet" as an error.
bool is_ready(cudaError_t answer);

// The `State` of a CUDA device. None is ever destroyed, since tensors outlive static objects.
template <class State>
State& state_of(Device device) {
  const int index = resolve_device(device).index();
  static const auto* const states = [] {
    auto* made = new std::vector<State*>;
    for (int i = 0; i < device_count(); ++i) made->push_back(new State(Device(kCUDA, i)));
    return made;
  }();
  return *(*states)[index];
}

// While any thread captures a graph, CUDA refuses to free or poll unless told that it is safe.
class OutsideCapture {
 public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  AnyContext context_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// Runs clean-up that nobody could handle a failure of. It fails only in a forked child, at exit or
// after a fault that every later call reports; what it would have freed is lost already.
template <class Body>
void clean_up(const Body& body) noexcept {
  try {
    if (is_active()) body();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace opwright::cuda::detail
