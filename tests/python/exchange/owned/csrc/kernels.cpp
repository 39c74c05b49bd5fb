#include <chrono>
#include <mutex>
#include <thread>

#include "api/functions.h"
#include "opwright/core/tensor/factory.h"

namespace owned::kernels {

void doubled(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) result.data<float>()[i] = 2 * x.data<float>()[i];
}

std::tuple<Tensor, std::vector<Tensor>, std::optional<Tensor>> several(const Tensor& x) {
  return {owned::doubled(x), {owned::doubled(x), owned::doubled(x)}, owned::doubled(x)};
}

// The upper half of each element of 2x.
Tensor reinterpreted(const Tensor& x) {
  return opwright::make_view(owned::doubled(x), {x.numel()}, {2}, 1, opwright::kInt16);
}

Tensor tail(const Tensor& x) {
  return opwright::make_view(x, {x.numel() - 1}, x.strides(), x.storage_offset() + x.stride(0));
}

Tensor remembered(const Tensor& x) {
  static const Tensor first = owned::doubled(x);
  return first;
}

// The first element of the last call's argument.
double previous(const Tensor& x) {
  static Tensor kept;
  const Tensor last = std::exchange(kept, x);
  return last.defined() ? *last.data<float>() : 0;
}

Tensor under_lock(const Tensor& x) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return owned::doubled(x);
}

void count_to(int64_t count, const Tensor& result) {
  for (int64_t i = 0; i < count; ++i) result.data<float>()[i] = static_cast<float>(i);
}

}  // namespace owned::kernels
