// The kernels of a library whose operators have ONNX mappings.
#include "ops/draw.h"
#include "ops/misnamed.h"
#include "ops/negate_.h"
#include "ops/subtract.h"

namespace mapped::kernels {

void subtract(const Tensor& x, const Tensor& y, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    result.data<float>()[i] = x.data<float>()[i] - y.data<float>()[i];
  }
}

void negate_(const Tensor& x) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i] *= -1;
}

void draw(const Tensor& /*x*/, const Tensor& result) {
  static float count = 0;
  for (int64_t i = 0; i < result.numel(); ++i) result.data<float>()[i] = ++count;
}

Tensor draw_undescribed(const Tensor& x, bool /*flag*/) { return empty(x.sizes(), x.dtype()); }

Tensor misnamed(const Tensor& x) { return empty(x.sizes(), x.dtype()); }

}  // namespace mapped::kernels
