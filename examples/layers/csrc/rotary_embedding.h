// Rotary position embedding, in place.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, class Run, class Team = typename Run::Team>
void rotate(Run run, const Tensor& positions, const Tensor& heads, const Tensor& cos_sin) {
  if (heads.numel() == 0) return;
  const int64_t half = cos_sin.size(1) / 2;
  const auto position_of = accessor<const int64_t, 1>(positions);
  const auto table = accessor<const T, 2>(cos_sin);
  const auto halves = accessor<T, 4>(view(heads, {heads.size(0), -1, 2, half}));
  const int64_t per_token = halves.size(1);
  run.rows(heads.size(0) * per_token, 2 * half, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    const int64_t position = position_of(row / per_token);
    if (position < 0 || position >= table.size(0)) return;
    const auto head = halves[row / per_token][row % per_token];
    for (int64_t i = team.first; i < half; i += Team::kStep) {
      const acc_t<T> cos = table(position, i);
      const acc_t<T> sin = table(position, half + i);
      const acc_t<T> x = head(0, i);
      const acc_t<T> y = head(1, i);
      head(0, i) = x * cos - y * sin;
      head(1, i) = y * cos + x * sin;
    }
  });
}

}  // namespace layers::kernels
