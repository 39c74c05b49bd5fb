// What a CUDA kernel's wrapper needs from the backend.
#pragma once

#include <cuda_runtime_api.h>

#include "opwright/core/device/device.h"

namespace opwright::cuda {

// Finds the driver and the devices on first use. Raises a RuntimeError if CUDA cannot be used.
void initialize();

// Where this thread's work on `device` goes: the calling framework's stream, or else our own.
cudaStream_t current_stream(Device device);

// Raises a RuntimeError that names `name` if a launch on this thread has failed.
void check_launch(const char* name);

namespace detail {

[[noreturn, gnu::cold]] void fail_call(cudaError_t error, const char* call);

inline void check_call(cudaError_t error, const char* call) {
  if (error != cudaSuccess) fail_call(error, call);
}

}  // namespace detail
}  // namespace opwright::cuda

// Raises a RuntimeError, or an out-of-memory error, unless the runtime call succeeds.
#define OPWRIGHT_CUDA_CHECK(...) ::opwright::cuda::detail::check_call((__VA_ARGS__), #__VA_ARGS__)
