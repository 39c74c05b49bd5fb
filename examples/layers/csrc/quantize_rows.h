// Float8 quantisation with a scale for each row.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, class Run, class Team = typename Run::Team>
void quantize(Run run, const Tensor& x, const Tensor& values, const Tensor& scales) {
  const int64_t d = x.size(-1);
  const T* in = x.data<T>();
  Float8_e4m3fn* out = values.data<Float8_e4m3fn>();
  float* scale_of = scales.data<float>();
  run.rows(scales.numel(), d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    float largest = 1e-12F;  // so that a row of zeros has a scale to divide by
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      largest = fmaxf(largest, fabsf(in[row * d + i]));
    }
    const float scale = team.reduce(largest, Max{}) / 448;
    for (int64_t i = team.first; i < d; i += Team::kStep)
      out[row * d + i] = in[row * d + i] / scale;
    if (team.first == 0) scale_of[row] = scale;
  });
}

}  // namespace layers::kernels
