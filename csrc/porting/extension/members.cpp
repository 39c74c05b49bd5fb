// The hand-written members, which in a ported library are PyTorch's like all the rest.
#include "opwright/porting/extension/native_views.h"

namespace opwright::aten {

using internal::Effect;
using internal::Route;
using internal::Stub;

Tensor Tensor::contiguous(MemoryFormat format) const {
  static Stub stub("torch:ops.aten.contiguous.default", Route::Method);
  return is_contiguous(format) ? *this : stub({*this, {format, "memory_format"}}).as<Tensor>();
}

Tensor Tensor::to(TensorOptions given, bool non_blocking, bool copy, Format format) const {
  static Stub stub("torch:ops.aten.to.device", Route::Method);
  if (!format) format = given.memory_format_opt();
  given = options().merge_in(given);
  if (given.dtype() == dtype() && given.device() == device() && !copy && !format) return *this;
  return stub({*this,
               given.device(),
               given.dtype_opt(),
               non_blocking,
               copy,
               {format, "memory_format"}})
      .as<Tensor>();
}

Tensor& Tensor::fill_(const Scalar& value) const {
  static Stub stub("torch:ops.aten.fill_.Scalar", Route::Method);
  stub({{*this, Effect::Writes}, value});
  return self();
}

Tensor& Tensor::copy_(const Tensor& source, bool non_blocking) const {
  static Stub stub("torch:ops.aten.copy_.default", Route::Method);
  stub({{*this, Effect::Writes}, source, non_blocking});
  return self();
}

const Tensor& Tensor::requires_grad_(bool wanted) const {
  static Stub stub("torch:Tensor.requires_grad_");
  internal::part_from_views(*this);
  stub({*this, wanted});
  return *this;
}

Tensor& Tensor::detach_() const {
  static Stub stub("torch:Tensor.detach_");
  internal::part_from_views(*this);
  stub({*this});
  return self();
}

Scalar Tensor::item() const {
  static Stub stub("torch:Tensor.item");
  return stub({*this}).as<Scalar>();
}

TensorBase internal::hand_to_pytorch(const TensorBase& tensor) {
  static Stub stub("torch:Tensor.detach");
  return stub({{Tensor(tensor), Effect::Views}}).as<Tensor>();
}

ScalarType get_default_dtype_as_scalartype() {
  static Stub stub("torch:get_default_dtype");
  return stub().as<ScalarType>();
}

bool Context::deterministicAlgorithms() const {
  static Stub stub("torch:are_deterministic_algorithms_enabled");
  return stub().as<bool>();
}

void Context::alertNotDeterministic(std::string_view caller) {
  static Stub only_warns("torch:is_deterministic_algorithms_warn_only_enabled");
  if (!globalContext().deterministicAlgorithms()) return;
  const std::string message = concat(caller, " has no deterministic implementation, which ",
                                     "torch.use_deterministic_algorithms asks for");
  TORCH_CHECK(only_warns().as<bool>(), message);
  warn(message);
}

void manual_seed(uint64_t seed) {
  static Stub stub("torch:manual_seed");
  stub({seed});
}

bool hasCUDA() {
  static Stub stub("torch:cuda.is_available");
  return stub().as<bool>();
}

namespace cuda {
void synchronize(int64_t index) {
  static Stub stub("torch:cuda.synchronize");
  stub({Device(kCUDA, index)});
}
}  // namespace cuda

void set_num_threads(int count) {
  static Stub stub("torch:set_num_threads");
  stub({count});
}

int get_num_threads() {
  static Stub stub("torch:get_num_threads");
  return stub().as<int>();
}

Device internal::with_index(Device device) {
  static Stub stub("torch:cuda.current_device");
  return device.is_cuda() && !device.has_index() ? Device(kCUDA, stub().as<int>()) : device;
}

Device DeviceGuard::make_current(Device device) {
  static Stub stub("torch:cuda.set_device");
  if (!device.is_cuda() || !device.has_index()) return kCPU;
  const Device previous = internal::with_index(kCUDA);
  if (previous == device) return kCPU;
  stub({device});
  return previous;
}

}  // namespace opwright::aten
