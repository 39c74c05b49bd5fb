// Kernels that use small floats as they would a built-in type.
#include <limits>
#include <vector>

#include "ops/horner.h"
#include "ops/limits.h"
#include "opwright/core/numeric/visit.h"

namespace cpukit::kernels {

template <class T>
void horner(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    const T value = x.data<T>()[i];
    T sum = 0.5 * value;
    sum += 1;
    sum *= value < 0 ? -value : value;
    result.data<T>()[i] = sum;
  }
}

std::vector<double> limits(ScalarType dtype) {
  return visit(dtype, []<class T>(Tag<T>) -> std::vector<double> {
    if constexpr (SmallFloat<T>) {
      using Limits = std::numeric_limits<T>;
      return {Limits::lowest(), Limits::max(), Limits::min(), Limits::denorm_min(),
              Limits::epsilon()};
    } else {
      return {};
    }
  });
}

}  // namespace cpukit::kernels
