#include "ops/doubled_often.h"
#include "ops/gain.h"
#include "ops/gain_.h"
#include "ops/sevens.h"

namespace visitor::kernels {

template <class T>
void gain_cpu(const Tensor& x, double by, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    result.data<T>()[i] = T(static_cast<float>(by) * static_cast<float>(x.data<T>()[i]));
  }
}

void gain_in_place_cpu(const Tensor& x, double by) { gain_cpu<float>(x, by, x); }

void sevens_cpu(int64_t count, std::optional<Device> /*device*/, const Tensor& result) {
  for (int64_t i = 0; i < count; ++i) result.data<float>()[i] = 7;
}

void doubled_often_cpu(const Tensor& x, int64_t times, const Tensor& result) {
  Tensor last = x;
  for (int64_t i = 0; i < times; ++i) {
    const Tensor next = empty_like(x);
    gain_cpu<float>(last, 2, next);
    last = next;
  }
  gain_cpu<float>(last, 1, result);
}

}  // namespace visitor::kernels
