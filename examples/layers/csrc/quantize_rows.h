// Float8 quantisation with a scale for each row.
#pragma once

#include "rows.h"

namespace layers::kernels {

struct Max {
  OPWRIGHT_HOST_DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class T>
struct QuantizeRow {
  const T* x;
  Float8_e4m3fn* values;
  float* scales;
  int64_t d;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    float largest = 1e-12F;  // so that a row of zeros has a scale to divide by
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      largest = fmaxf(largest, fabsf(x[row * d + i]));
    }
    const float scale = team.reduce(largest, Max{}) / 448;
    for (int64_t i = team.first; i < d; i += Team::kStep)
      values[row * d + i] = x[row * d + i] / scale;
    if (team.first == 0) scales[row] = scale;
  }
};

template <class T, class Run>
void quantize(Run run, const Tensor& x, const Tensor& values, const Tensor& scales) {
  run(scales.numel(), x.size(-1),
      QuantizeRow<T>{x.data<T>(), values.data<Float8_e4m3fn>(), scales.data<float>(), x.size(-1)});
}

}  // namespace layers::kernels
