// The gated activation of a transformer's feed-forward layer, and its gradient.
#pragma once

#include "rows.h"

namespace layers::kernels {

template <class T>
OPWRIGHT_HOST_DEVICE T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

template <class T>
struct GateRow {
  const T* x;
  T* result;
  int64_t d;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      const Wide<T> gate = x[2 * d * row + i];
      result[d * row + i] = gate * sigmoid(gate) * x[2 * d * row + d + i];
    }
  }
};

template <class T>
struct GateGradientRow {
  const T* grad;
  const T* x;
  T* result;
  int64_t d;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      const int64_t at = 2 * d * row + i;
      const Wide<T> gate = x[at];
      const Wide<T> open = sigmoid(gate);
      result[at] = grad[d * row + i] * x[at + d] * open * (1 + gate * (1 - open));
      result[at + d] = grad[d * row + i] * gate * open;
    }
  }
};

template <class T, class Run>
void gate(Run run, const Tensor& x, const Tensor& result) {
  run(count_rows(x), x.size(-1), GateRow<T>{x.data<T>(), result.data<T>(), result.size(-1)});
}

template <class T, class Run>
void gate_backward(Run run, const Tensor& grad, const Tensor& x, const Tensor& result) {
  run(count_rows(x), x.size(-1),
      GateGradientRow<T>{grad.data<T>(), x.data<T>(), result.data<T>(), grad.size(-1)});
}

}  // namespace layers::kernels
