// The gated activation of a transformer's feed-forward layer, and its gradient.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, class Run, class Team = typename Run::Team>
void gate(Run run, const Tensor& x, const Tensor& result) {
  const int64_t d = result.size(-1);
  const T* in = x.data<T>();
  T* out = result.data<T>();
  run.rows(count_rows(x), 2 * d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      const acc_t<T> gate = in[2 * d * row + i];
      out[d * row + i] = gate * math::sigmoid(gate) * in[2 * d * row + d + i];
    }
  });
}

template <class T, class Run, class Team = typename Run::Team>
void gate_backward(Run run, const Tensor& grad, const Tensor& x, const Tensor& result) {
  const int64_t d = grad.size(-1);
  const T* dy = grad.data<T>();
  const T* in = x.data<T>();
  T* dx = result.data<T>();
  run.rows(count_rows(x), 2 * d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      const int64_t at = 2 * d * row + i;
      const acc_t<T> gate = in[at];
      const acc_t<T> open = math::sigmoid(gate);
      dx[at] = dy[d * row + i] * in[at + d] * open * (1 + gate * (1 - open));
      dx[at + d] = dy[d * row + i] * gate * open;
    }
  });
}

}  // namespace layers::kernels
