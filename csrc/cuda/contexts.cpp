#include "opwright/cuda/contexts.h"

#include <atomic>

#include "opwright/cuda/driver.h"

namespace opwright::cuda::detail {
namespace {

std::atomic<int> latest_device = 0;

// Through the runtime, so that the extension still loads where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  void* found = nullptr;
#if CUDART_VERSION >= 12050
  OPWRIGHT_CUDA_CHECK(
      cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, nullptr));
#else
  OPWRIGHT_CUDA_CHECK(cudaGetDriverEntryPoint(name, &found, cudaEnableDefault, nullptr));
#endif
  if (found == nullptr) fail(ErrorKind::Runtime, "the NVIDIA driver has no ", name);
  return reinterpret_cast<Function*>(found);
}

// The driver numbers its errors as the runtime does.
void check_driver(int status, const char* name) {
  check_call(static_cast<cudaError_t>(status), name);
}

}  // namespace

void* current_context() {
  initialize();
  static auto* const get = driver_function<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  check_driver(get(&context), "cuCtxGetCurrent");
  return context;
}

void set_current_context(void* context) {
  if (context == current_context()) return;
  static auto* const set = driver_function<int(void*)>("cuCtxSetCurrent");
  check_driver(set(context), "cuCtxSetCurrent");
}

int current_device() {
  // With no context the runtime would name the device of a guard that has ended.
  int index = 0;
  if (current_context() != nullptr) OPWRIGHT_CUDA_CHECK(cudaGetDevice(&index));
  return index;
}

void set_device(int index) {
  if (current_context() == nullptr || current_device() != index) {
    OPWRIGHT_CUDA_CHECK(cudaSetDevice(index));
  }
  latest_device.store(index, std::memory_order_relaxed);
}

bool has_context(int index) {
  static auto* const get = driver_function<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int is_active = 0;
  check_driver(get(index, &flags, &is_active), "cuDevicePrimaryCtxGetState");
  return is_active != 0;
}

AnyContext::AnyContext()
    : guard_(current_context() == nullptr ? std::optional(Device(kCUDA, latest_device))
                                          : std::nullopt) {}

}  // namespace opwright::cuda::detail
