// Rotary position embedding, in place.
#pragma once

#include "rows.h"

namespace layers::kernels {

template <class T>
struct RotateHead {
  const int64_t* positions;
  const T* cos_sin;
  T* heads;
  int64_t heads_per_token;
  int64_t position_count;
  int64_t half;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t head, Team team) const {
    const int64_t position = positions[head / heads_per_token];
    if (position < 0 || position >= position_count) return;
    const T* cos = cos_sin + position * 2 * half;
    const T* sin = cos + half;
    T* x = heads + head * 2 * half;
    T* y = x + half;
    for (int64_t i = team.first; i < half; i += Team::kStep) {
      const Wide<T> rotated_x = x[i] * cos[i] - y[i] * sin[i];
      y[i] = y[i] * cos[i] + x[i] * sin[i];
      x[i] = rotated_x;
    }
  }
};

template <class T, class Run>
void rotate(Run run, const Tensor& positions, const Tensor& heads, const Tensor& cos_sin) {
  if (heads.numel() == 0) return;
  const int64_t d = cos_sin.size(1);
  const int64_t count = heads.numel() / d;
  run(count, d,
      RotateHead<T>{positions.data<int64_t>(), cos_sin.data<T>(), heads.data<T>(),
                    count / positions.numel(), cos_sin.size(0), d / 2});
}

}  // namespace layers::kernels
