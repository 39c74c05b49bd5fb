#include "opwright/hosts/xla/runtime.h"

namespace opwright::xla {
namespace {

// Kernels count on CUDA's alignment, and XLA refuses to be asked for more than the second.
constexpr size_t kDeviceAlignment = 256;
constexpr size_t kGreatestAlignment = 16;

}  // namespace

StreamHandle Runtime::current_stream(Device /*device*/) {
  GetStream arguments{kHeaderOf<GetStream>, context_, nullptr};
  check(api_.get_stream(&arguments), ErrorKind::Runtime);
  return arguments.stream;
}

Runtime::Block Runtime::take(Device /*device*/, size_t nbytes) {
  const size_t padded = nbytes + kDeviceAlignment - kGreatestAlignment;
  Allocate arguments{kHeaderOf<Allocate>, context_, padded, kGreatestAlignment, nullptr};
  check(api_.allocate(&arguments), ErrorKind::OutOfMemory);
  const size_t lead = -reinterpret_cast<uintptr_t>(arguments.data) % kDeviceAlignment;
  return {static_cast<char*>(arguments.data) + lead, arguments.data, padded};
}

void Runtime::give_back(const Block& block) noexcept {
  Free arguments{kHeaderOf<Free>, context_, block.nbytes, block.start};
  if (Failure* failure = api_.free(&arguments)) destroy(failure);
}

void Runtime::check(Failure* failure, ErrorKind kind) const {
  if (failure == nullptr) return;
  GetMessage arguments{kHeaderOf<GetMessage>, failure, nullptr, 0};
  api_.get_message(&arguments);
  const std::string message = arguments.message;
  destroy(failure);
  fail(kind, message);
}

void Runtime::destroy(Failure* failure) const noexcept {
  DestroyFailure arguments{kHeaderOf<DestroyFailure>, failure};
  api_.destroy_failure(&arguments);
}

}  // namespace opwright::xla
