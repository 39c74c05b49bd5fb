// Errors, initialisation and the current device.
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "machine.h"

namespace standin {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
cudaError_t sticky_error = cudaSuccess;
pid_t initialized_in = 0;
std::mutex api_mutex;

bool driver_is_missing() { return std::getenv("STANDIN_NO_DRIVER") != nullptr; }

void check_device(int device) {
  require(device >= 0 && device < kDeviceCount, cudaErrorInvalidDevice);
}

void initialize() {
  if (initialized_in == 0) {
    require(!driver_is_missing(), cudaErrorInsufficientDriver);
    initialized_in = getpid();
  }
  require(initialized_in == getpid(), cudaErrorInitializationError);
}

}  // namespace

cudaError_t api(const std::function<void()>& body) {
  const std::lock_guard lock(api_mutex);
  try {
    initialize();
    if (sticky_error == cudaSuccess) body();
    require(sticky_error == cudaSuccess, sticky_error);
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    if (refusal.error != cudaErrorNotReady) last_error = refusal.error;
    return refusal.error;
  }
}

void set_sticky_error(cudaError_t error) {
  if (sticky_error == cudaSuccess) sticky_error = error;
}

}  // namespace standin

using namespace standin;

// Lets a test see, through ctypes, whether any CUDA call has been made.
extern "C" [[gnu::visibility("default")]] int standin_is_initialized() {
  return initialized_in != 0 ? 1 : 0;
}

cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  static const std::map<cudaError_t, const char*> kTexts = {
      {cudaSuccess, "no error"},
      {cudaErrorInvalidValue, "invalid argument"},
      {cudaErrorMemoryAllocation, "out of memory"},
      {cudaErrorInitializationError, "initialization error"},
      {cudaErrorInvalidConfiguration, "invalid launch configuration"},
      {cudaErrorInsufficientDriver, "insufficient driver"},
      {cudaErrorInvalidDevice, "invalid device ordinal"},
      {cudaErrorInvalidResourceHandle, "invalid resource handle"},
      {cudaErrorNotReady, "not ready"},
      {cudaErrorIllegalAddress, "illegal memory access"},
      {cudaErrorMisalignedAddress, "misaligned address"},
      {cudaErrorLaunchFailure, "the kernel trapped, or its threads wait at different barriers"},
      {cudaErrorNotSupported, "not supported by the stand-in"},
      {cudaErrorStreamCaptureUnsupported, "not permitted while a stream is capturing"},
      {cudaErrorStreamCaptureIsolation, "a captured stream depends on uncaptured work"},
  };
  const auto found = kTexts.find(error);
  return found == kTexts.end() ? "unknown error" : found->second;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = 13000;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = driver_is_missing() ? 0 : 13000;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api([&] { *count = kDeviceCount; });
}

cudaError_t cudaGetDevice(int* device) {
  return api([&] { *device = current_device; });
}

cudaError_t cudaSetDevice(int device) {
  return api([&] {
    check_device(device);
    current_device = device;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  static const std::map<cudaDeviceAttr, int> kValues = {
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxSharedMemoryPerBlock, kDefaultSharedBytes},
      {cudaDevAttrWarpSize, 32},
      {cudaDevAttrMultiProcessorCount, 2},  // few, so that grid-stride loops do go round
      {cudaDevAttrComputeCapabilityMajor, 7},
      {cudaDevAttrComputeCapabilityMinor, 5},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, kMostSharedBytes},
  };
  return api([&] {
    check_device(device);
    *value = kValues.at(attribute);
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api([&] {
    check_device(device);
    check_device(peer);
    *can = device != peer ? 1 : 0;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api([] {
    refuse_during_capture();
    drain_device(current_device);
  });
}
