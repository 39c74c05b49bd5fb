// Ordinary loops, which the build compiles for each instruction set.
#include "ops/polynomial.h"
#include "ops/smallest_halved.h"

namespace cpukit::kernels {

void polynomial(const Tensor& x, const Tensor& result) {
  const float* in = x.data<float>();
  float* out = result.data<float>();
  const int64_t n = x.numel();
  for (int64_t i = 0; i < n; ++i) out[i] = (in[i] * in[i] + 0.1F) * in[i] + 0.3F;
}

Tensor smallest_halved(int64_t count) {
  Tensor result = full({count}, std::numeric_limits<float>::min(), kFloat32);
  float* values = result.data<float>();
  parallel_for(0, count, 1000, [=](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) values[i] /= 2;
  });
  return result;
}

}  // namespace cpukit::kernels

template <class T>
T product(T a, T b) {
  return a * b;
}
