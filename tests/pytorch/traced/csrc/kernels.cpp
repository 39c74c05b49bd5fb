// Small kernels for the tests of the PyTorch registration and of `opwright.testing`.
#include <algorithm>

#include "api/functions.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/toolkit/random.h"

namespace traced::kernels {

template <class T>
void scale_cpu(const Tensor& x, double factor, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i)
    result.data<T>()[i] = x.data<T>()[i] * static_cast<T>(factor);
}

template <class T>
void scale_by_tensor_cpu(const Tensor& x, const Tensor& factor, const std::optional<Tensor>& from,
                         const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    result.data<T>()[i] = x.data<T>()[i] * factor.data<T>()[i] + (from ? from->data<T>()[i] : 0);
  }
}

template <class T>
void scale_in_place_cpu(const Tensor& x, double factor) {
  scale_cpu<T>(x, factor, x);
}

template <class T>
void copy_cpu(const Tensor& x, const Tensor& result) {
  scale_cpu<T>(x, 1, result);
}

template <class T>
void total_cpu(const Tensor& x, const Tensor& result) {
  *result.data<T>() = 0;
  for (int64_t i = 0; i < x.numel(); ++i) *result.data<T>() += x.data<T>()[i];
}

void repeat_cpu(const Tensor& x, std::span<const int64_t> /*sizes*/,
                std::optional<ScalarType> /*dtype*/, const Tensor& result) {
  for (int64_t at = 0; at < result.nbytes(); at += result.element_size()) {
    Scalar(*x.data<double>()).store(result.dtype(), static_cast<char*>(result.data_ptr()) + at);
  }
}

void both_cpu(const Tensor& x, const Tensor& offset, const Tensor& plus, const Tensor& minus) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    plus.data<double>()[i] = x.data<double>()[i] + offset.data<double>()[i];
    minus.data<double>()[i] = x.data<double>()[i] - offset.data<double>()[i];
  }
}

void count_up_cpu(int64_t n, const Tensor& result) {
  for (int64_t i = 0; i < n; ++i) result.data<int64_t>()[i] = i;
}

void count_down_cpu(int64_t n, std::optional<Device> /*device*/, const Tensor& result) {
  for (int64_t i = 0; i < n; ++i) result.data<int64_t>()[i] = n - i;
}

void measure_cpu(const Tensor& x, int64_t /*times*/, std::optional<Device> /*of*/,
                 const Tensor& /*here*/, const Tensor& on_host) {
  *on_host.data<int64_t>() = x.numel();
}

Tensor undescribed(const Tensor& x) { return traced::scale(x, 3.0); }

double mean(const Tensor& x) {
  return *traced::total(x).data<double>() / static_cast<double>(x.numel());
}

Tensor same(const Tensor& x) { return x; }

template <class T>
void negative_gain_cpu(const Tensor& x, int64_t by, const Tensor& result) {
  scale_cpu<T>(x, -static_cast<double>(by), result);
}

template <class T>
void multiply_cpu(const Tensor& x, const Tensor& by, const Tensor& result) {
  total_cpu<T>(x, result);
  scale_by_tensor_cpu<T>(x, by, std::nullopt, x);
}

template <class T>
void weigh_cpu(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
               const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    const int64_t column = i % weight.numel();
    const T product = x.data<T>()[i] * weight.data<T>()[column];
    result.data<T>()[i] = bias ? T(product + bias->data<T>()[column]) : product;
  }
}

template <class T>
void shift_cpu(const Tensor& x, const Scalar& by, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) result.data<T>()[i] = x.data<T>()[i] + by.to<T>();
}

template <class T>
void with_total_cpu(const Tensor& x, const Tensor& y, const Tensor& total) {
  copy_cpu<T>(x, y);
  total_cpu<T>(x, total);
}

Tensor add_all(std::span<const Tensor> xs) {
  Tensor sum = traced::add(xs[0], xs[1]);
  for (const Tensor& x : xs.subspan(2)) sum = traced::add(sum, x);
  return sum;
}

std::vector<Tensor> multiples(const Tensor& x, int64_t count, double step) {
  std::vector<Tensor> results;
  results.reserve(std::max<int64_t>(count, 0));
  for (int64_t i = 0; i < count; ++i) results.push_back(traced::gain(x, 1 + step * double(i)));
  return results;
}

std::tuple<Tensor, std::optional<Tensor>> maybe_twice(const Tensor& x, bool twice) {
  return {traced::gain(x, 1.0), twice ? std::optional(traced::gain(x, 2.0)) : std::nullopt};
}

static double next_draw() {
  static int draws = 1;
  return ++draws;
}

template <class T>
void draw_cpu(const Tensor& x, const Tensor& result) {
  scale_cpu<T>(x, next_draw(), result);
}

template <class T>
void draw_in_place_cpu(const Tensor& x) {
  draw_cpu<T>(x, x);
}

template <class T>
void noise_cpu(const Tensor& x, std::optional<Generator> generator, const Tensor& result) {
  const auto drawn = static_cast<double>(opwright::toolkit::draw_seed(generator).bits % 1000000);
  shift_cpu<T>(x, drawn, result);
}

void rotate_(const Tensor& x, const Tensor& y, std::span<const std::optional<Tensor>> by) {
  using Number = opwright::Complex<double>;
  for (const std::optional<Tensor>& each : by) {
    if (!each) continue;
    const Number turn = *each->data<Number>();
    for (Number* z : {x.data<Number>(), y.data<Number>()}) {
      *z = {z->real * turn.real - z->imag * turn.imag, z->real * turn.imag + z->imag * turn.real};
    }
  }
}

void require_positive_cpu(const Tensor& x) {
  for (int64_t i = 0; i < x.numel(); ++i) OPWRIGHT_CHECK(x.data<double>()[i] > 0, "not positive");
}

template <class T>
void running_total_cpu(const Tensor& x, const Tensor& result) {
  T total = 0;
  for (int64_t i = 0; i < x.numel(); ++i) result.data<T>()[i] = total += x.data<T>()[i];
}

template <class T>
void square_cpu(const Tensor& x, const Tensor& y, const Tensor& slope) {
  scale_by_tensor_cpu<T>(x, x, std::nullopt, y);
  scale_cpu<T>(x, 2, slope);
}

template <class T>
void affine_cpu(const Tensor& x, const std::optional<Tensor>& bias, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    result.data<T>()[i] = x.data<T>()[i] * (x.data<T>()[i] + (bias ? bias->data<T>()[i] : 0));
  }
}

template <class T>
void affine_backward_cpu(const Tensor& x, const std::optional<Tensor>& bias, const Tensor& sent,
                         bool /*wanted*/, const Tensor& x_bar,
                         const std::optional<Tensor>& bias_bar) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    const T slope = 2 * x.data<T>()[i] + (bias ? bias->data<T>()[i] : 0);
    x_bar.data<T>()[i] = sent.data<T>()[i] * slope;
  }
  if (bias_bar) scale_by_tensor_cpu<T>(x, sent, std::nullopt, *bias_bar);
}

template <class T>
void leak_cpu(const Tensor& x, double slope, std::span<const double> /*unused*/,
              const Tensor& result) {
  scale_cpu<T>(x, slope, result);
}

void stretch_cpu(const Tensor& /*x*/, double /*by*/, const Tensor& /*result*/) {}

void add_reversed_cpu(const Tensor& x, const Tensor& other) {
  const int64_t n = x.numel();
  for (int64_t i = 0; i < n; ++i) x.data<double>()[i] += other.data<double>()[n - 1 - i];
}

template <class T>
void faulty_cpu(const Tensor& x, std::string_view fault, const Tensor& result) {
  const int64_t columns = x.size(1);
  const int64_t row_stride = fault == "row stride" ? columns * x.stride(1) : x.stride(0);
  int64_t column_stride = fault == "column stride" ? 1 : x.stride(1);
  if (fault == "unsigned stride") column_stride = std::abs(column_stride);
  if (fault == "refuses strides" && !x.is_contiguous()) fail(ErrorKind::Runtime, "not contiguous");
  for (int64_t i = fault == "skips" ? 1 : 0; i < x.numel(); ++i) {
    T& value = x.data<T>()[i / columns * row_stride + i % columns * column_stride];
    T& target = result.data<T>()[i];
    if (fault == "takes a maximum" && target > value) continue;
    target = value + (fault == "accumulates" ? target : 0);
    if (fault == "scribbles" && i == 2) value += 1;
  }
  if (fault == "overruns") result.data<T>()[x.numel()] = 1;
  if (fault == "underruns") result.data<T>()[-1] = 1;
  if (fault == "overruns an argument") x.data<T>()[x.numel()] = 1;
  if (fault == "overruns a temporary") traced::gain(x, 1.0).data<T>()[x.numel()] = 1;
  if (fault == "overruns working space") empty({4}, x.dtype()).data<T>()[4] = 1;
  if (fault == "overruns on a worker") {
    parallel_for(0, 2, 1, [&](int64_t /*first*/, int64_t last) {
      if (last == 2) empty_like(x).data<T>()[x.numel()] = 1;
    });
  }
  if (fault == "overruns when empty" && x.numel() == 0) result.data<T>()[0] = 1;
  if (fault == "reads too far") result.data<T>()[0] = x.data<T>()[x.numel()];
  if (fault == "counts") result.data<T>()[0] = static_cast<T>(next_draw());
}

}  // namespace traced::kernels
