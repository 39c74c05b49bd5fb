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

}  // namespace visitor::kernels
