// A backend with no memory, whose current stream is at address 7.
#include "ops/stream_of.h"
#include "opwright/core/backend.h"

namespace kernel_lab::kernels {
namespace {

class Hip final : public Backend {
  Storage allocate(Device device, size_t nbytes) override {
    return Storage({.nbytes = nbytes, .device = device});
  }
  void copy(const TensorBase& /*dst*/, const TensorBase& /*src*/, bool /*non_blocking*/) override {}
  Stream current_stream(Device device) override { return {device, reinterpret_cast<void*>(7)}; }
};

[[maybe_unused]] const bool registered = (register_backend(kHIP, *new Hip), true);

}  // namespace

int64_t stream_of_hip(hipStream_t stream, std::optional<ScalarType> /*dtype*/,
                      std::optional<Device> /*device*/) {
  return reinterpret_cast<intptr_t>(stream);
}

}  // namespace kernel_lab::kernels
