// Root-mean-square normalisation and its gradients.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, class Team>
OPWRIGHT_HOST_DEVICE acc_t<T> inverse_rms(const T* x, int64_t d, acc_t<T> eps, Team team) {
  acc_t<T> squares = 0;
  for (int64_t i = team.first; i < d; i += Team::kStep) squares += x[i] * x[i];
  return math::rsqrt(team.reduce(squares, Sum{}) / static_cast<acc_t<T>>(d) + eps);
}

template <class T, class Run, class Team = typename Run::Team>
void normalize(Run run, const Tensor& x, const Tensor& weight, acc_t<T> eps, const Tensor& result) {
  const int64_t d = x.size(-1);
  const T* in = x.data<T>();
  const T* w = weight.data<T>();
  T* out = result.data<T>();
  run.rows(count_rows(x), d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    const acc_t<T> scale = inverse_rms(in + row * d, d, eps, team);
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      out[row * d + i] = in[row * d + i] * scale * w[i];
    }
  });
}

template <class T, class Run, class Team = typename Run::Team>
void normalize_backward(Run run, const Tensor& grad, const Tensor& x, const Tensor& weight,
                        acc_t<T> eps, const Tensor& grad_x, const Tensor& grad_weight) {
  const int64_t rows = count_rows(x);
  const int64_t d = x.size(-1);
  const Tensor scratch = empty({rows}, kScalarTypeOf<acc_t<T>>);
  acc_t<T>* scales = scratch.data<acc_t<T>>();
  const T* dy = grad.data<T>();
  const T* in = x.data<T>();
  const T* w = weight.data<T>();
  T* dx = grad_x.data<T>();
  T* dw = grad_weight.data<T>();

  run.rows(rows, d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    const int64_t start = row * d;
    const acc_t<T> scale = inverse_rms(in + start, d, eps, team);
    acc_t<T> along_x = 0;
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      along_x += dy[start + i] * w[i] * in[start + i];
    }
    along_x = team.reduce(along_x, Sum{}) * scale * scale / static_cast<acc_t<T>>(d);
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      dx[start + i] = scale * (dy[start + i] * w[i] - along_x * in[start + i]);
    }
    if (team.first == 0) scales[row] = scale;
  });

  run.rows(d, rows, [=] OPWRIGHT_HOST_DEVICE(int64_t column, Team team) {
    acc_t<T> sum = 0;
    for (int64_t row = team.first; row < rows; row += Team::kStep) {
      sum += dy[row * d + column] * in[row * d + column] * scales[row];
    }
    sum = team.reduce(sum, Sum{});
    if (team.first == 0) dw[column] = sum;
  });
}

}  // namespace layers::kernels
