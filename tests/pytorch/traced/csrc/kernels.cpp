// Small kernels for the tests of the PyTorch registration and of `opwright.testing`.
#include "api/functions.h"
#include "opwright/core/numeric/scalar.h"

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
void faulty_cpu(const Tensor& x, std::string_view fault, const Tensor& result) {
  const int64_t columns = x.size(1);
  const int64_t row_stride = fault == "row stride" ? columns * x.stride(1) : x.stride(0);
  const int64_t column_stride = fault == "column stride" ? 1 : x.stride(1);
  for (int64_t i = fault == "skips" ? 1 : 0; i < x.numel(); ++i) {
    T& value = x.data<T>()[i / columns * row_stride + i % columns * column_stride];
    result.data<T>()[i] = value + (fault == "accumulates" ? result.data<T>()[i] : 0);
    if (fault == "scribbles" && i == 2) value += 1;
  }
}

}  // namespace traced::kernels
