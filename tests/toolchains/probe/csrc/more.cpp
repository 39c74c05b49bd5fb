#include "api/functions.h"

namespace probe::kernels {

template <class T>
T leaky(T x, T slope) {
  return x < 0 ? x * slope : x;
}

Tensor cast_to(const Tensor& x, ScalarType dtype, std::span<const int64_t> shape) {
  return reshape(cast(clone(x), dtype), shape);
}

void stop_at(int64_t n, int64_t index) {
  parallel_for(0, n, 1, [&](int64_t first, int64_t last) {
    OPWRIGHT_CHECK(index < first || index >= last, "stopped at ", 0.5 * static_cast<double>(index));
  });
}

}  // namespace probe::kernels
