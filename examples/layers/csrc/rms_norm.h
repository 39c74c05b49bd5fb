// Root-mean-square normalisation and its gradients.
#pragma once

#include "opwright/core/factory.h"
#include "opwright/core/visit.h"
#include "rows.h"

namespace layers::kernels {

template <class T, class Team>
OPWRIGHT_HOST_DEVICE Wide<T> inverse_rms(const T* x, int64_t d, Wide<T> eps, Team team) {
  Wide<T> squares = 0;
  for (int64_t i = team.first; i < d; i += Team::kStep) squares += x[i] * x[i];
  return 1 / std::sqrt(team.reduce(squares, Sum{}) / static_cast<Wide<T>>(d) + eps);
}

template <class T>
struct NormalizeRow {
  const T* x;
  const T* weight;
  T* result;
  int64_t d;
  Wide<T> eps;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    const Wide<T> scale = inverse_rms(x + row * d, d, eps, team);
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      result[row * d + i] = x[row * d + i] * scale * weight[i];
    }
  }
};

template <class T>
struct InputGradientRow {
  const T* grad;
  const T* x;
  const T* weight;
  T* grad_x;
  Wide<T>* scales;  // kept for the weight's gradient
  int64_t d;
  Wide<T> eps;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    const int64_t start = row * d;
    const Wide<T> scale = inverse_rms(x + start, d, eps, team);
    Wide<T> along_x = 0;
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      along_x += grad[start + i] * weight[i] * x[start + i];
    }
    along_x = team.reduce(along_x, Sum{}) * scale * scale / static_cast<Wide<T>>(d);
    for (int64_t i = team.first; i < d; i += Team::kStep) {
      grad_x[start + i] = scale * (grad[start + i] * weight[i] - along_x * x[start + i]);
    }
    if (team.first == 0) scales[row] = scale;
  }
};

template <class T>
struct WeightGradientColumn {
  const T* grad;
  const T* x;
  const Wide<T>* scales;
  T* grad_weight;
  int64_t rows;
  int64_t d;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t column, Team team) const {
    Wide<T> sum = 0;
    for (int64_t row = team.first; row < rows; row += Team::kStep) {
      sum += grad[row * d + column] * x[row * d + column] * scales[row];
    }
    sum = team.reduce(sum, Sum{});
    if (team.first == 0) grad_weight[column] = sum;
  }
};

template <class T, class Run>
void normalize(Run run, const Tensor& x, const Tensor& weight, double eps, const Tensor& result) {
  const int64_t d = x.size(-1);
  run(count_rows(x), d,
      NormalizeRow<T>{x.data<T>(), weight.data<T>(), result.data<T>(), d,
                      static_cast<Wide<T>>(eps)});
}

template <class T, class Run>
void normalize_backward(Run run, const Tensor& grad, const Tensor& x, const Tensor& weight,
                        double eps, const Tensor& grad_x, const Tensor& grad_weight) {
  const int64_t rows = count_rows(x);
  const int64_t d = x.size(-1);
  const Tensor scales = empty({rows}, kScalarTypeOf<Wide<T>>);
  run(rows, d,
      InputGradientRow<T>{grad.data<T>(), x.data<T>(), weight.data<T>(), grad_x.data<T>(),
                          scales.data<Wide<T>>(), d, static_cast<Wide<T>>(eps)});
  run(d, rows,
      WeightGradientColumn<T>{grad.data<T>(), x.data<T>(), scales.data<Wide<T>>(),
                              grad_weight.data<T>(), rows, d});
}

}  // namespace layers::kernels
