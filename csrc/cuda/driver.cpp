#include "opwright/cuda/driver.h"

#include <pthread.h>

#include <atomic>
#include <string>
#include <string_view>

#include "opwright/core/platform/error.h"

namespace opwright::cuda {
namespace {

constexpr const char* kForkAdvice =
    "CUDA cannot be used in a process that was forked after CUDA was initialised. With "
    "multiprocessing, use the 'spawn' or 'forkserver' start method";

enum class Phase { kInactive, kActive, kForked };
std::atomic<Phase> phase = Phase::kInactive;

struct Driver {
  int device_count = 0;
  std::string problem;
};

std::string version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

struct Versions {
  Versions() {
    cudaDriverGetVersion(&driver);
    cudaRuntimeGetVersion(&runtime);
  }
  int driver = 0;
  int runtime = 0;
};

std::string explain(cudaError_t error) {
  const auto [driver, runtime] = Versions();
  if (driver == 0) return "no NVIDIA driver was found";
  if (error == cudaSuccess || error == cudaErrorNoDevice) return "the driver found no GPU";
  if (error == cudaErrorInsufficientDriver) {
    return concat("the NVIDIA driver supports CUDA ", version_text(driver),
                  " and this extension needs ", version_text(runtime),
                  ": update the driver, or build the extension with an older CUDA toolkit");
  }
  // All that we see of a fork after some other library initialised CUDA.
  if (error == cudaErrorInitializationError) {
    return concat(cudaGetErrorString(error), ". ", kForkAdvice);
  }
  return cudaGetErrorString(error);
}

// What to do about an error that says that the GPU cannot run this build. Empty for any other.
std::string advice_on_code(cudaError_t error) {
  const bool is_ptx_too_new = error == cudaErrorUnsupportedPtxVersion;
  const bool cannot_compile =
      error == cudaErrorJitCompilerNotFound || error == cudaErrorJitCompilationDisabled;
  if (!is_ptx_too_new && !cannot_compile && error != cudaErrorNoKernelImageForDevice) return {};
  int device = 0;
  int major = 0;
  int minor = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  std::string text = concat(". This extension has no code for cuda:", device,
                            ", whose compute capability is ", major, ".", minor);
  if (is_ptx_too_new) {
    const auto [driver, runtime] = Versions();
    text += concat(", and the driver, for CUDA ", version_text(driver),
                   ", is too old to compile its PTX from CUDA ", version_text(runtime));
  }
  if (cannot_compile) text += ", and the driver's PTX compiler is missing or turned off";
  return concat(text, is_ptx_too_new ? ": update the driver, or build" : ": build",
                " it again with cuda_architectures = [", major, minor, "]");
}

Driver probe() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess || count == 0) {
    cudaGetLastError();
    return {0, explain(error)};
  }
  pthread_atfork(nullptr, nullptr, [] { phase = Phase::kForked; });
  phase = Phase::kActive;
  return {count, {}};
}

}  // namespace

void initialize() { detail::device_count(); }

void check_launch(const char* name) { detail::check_call(cudaGetLastError(), name); }

namespace detail {

int device_count() {
  if (phase == Phase::kForked) fail(ErrorKind::Runtime, kForkAdvice);
  static const Driver& driver = *new Driver(probe());
  if (driver.device_count == 0) fail(ErrorKind::Runtime, "CUDA is not available: ", driver.problem);
  return driver.device_count;
}

bool is_active() noexcept { return phase == Phase::kActive; }

bool is_ready(cudaError_t answer) {
  if (answer == cudaErrorNotReady) {
    cudaGetLastError();
    return false;
  }
  check_call(answer, "earlier work");
  return true;
}

void fail_call(cudaError_t error, const char* call) {
  cudaGetLastError();  // or the next launch would be blamed for it
  const std::string_view text = call;
  fail(error == cudaErrorMemoryAllocation ? ErrorKind::OutOfMemory : ErrorKind::Runtime,
       "CUDA error in ", text.substr(0, text.find('(')), ": ", cudaGetErrorString(error),
       advice_on_code(error));
}

}  // namespace detail
}  // namespace opwright::cuda
