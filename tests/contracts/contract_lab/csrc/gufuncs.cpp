// The kernels of the operators with `gufunc: true`, which know nothing of it.
#include "api/functions.h"

namespace contract_lab::kernels {
namespace {

// The element that is `flat`th in row-major order.
template <class T>
T& element(const Tensor& tensor, int64_t flat) {
  int64_t offset = 0;
  for (int64_t axis = tensor.dim() - 1; axis >= 0; flat /= tensor.size(axis--)) {
    offset += flat % tensor.size(axis) * tensor.stride(axis);
  }
  return tensor.data<T>()[offset];
}

}  // namespace

template <class T>
void vecdot(const Tensor& a, const Tensor& b, double by, const Tensor& result) {
  const int64_t n = a.size(-1);
  for (int64_t row = 0; row < result.numel(); ++row) {
    T sum = 0;
    for (int64_t i = row * n; i < (row + 1) * n; ++i) sum += element<T>(a, i) * element<T>(b, i);
    result.data<T>()[row] = T(by) * sum;
  }
}

template <class T>
void matvec(const Tensor& matrix, const Tensor& vector, const Tensor& result) {
  const int64_t m = matrix.size(-2);
  const int64_t n = matrix.size(-1);
  for (int64_t i = 0; i < matrix.numel(); ++i) {
    result.data<T>()[i / n] += matrix.data<T>()[i] * vector.data<T>()[i / (m * n) * n + i % n];
  }
}

void window(const Tensor& x, const Tensor& weights, const std::optional<Tensor>& shift,
            bool /*counts*/, const Tensor& sums, const std::optional<Tensor>& count) {
  const int64_t columns = x.numel() / x.size(0);
  for (int64_t i = 0; i < sums.numel(); ++i) {
    float& sum = sums.data<float>()[i];
    if (shift) sum = shift->data<int8_t>()[i % columns];
    for (int64_t k = 0; k < weights.numel(); ++k) {
      sum += weights.data<float>()[k] * x.data<float>()[i + k * columns];
    }
    if (count) count->data<int32_t>()[i % columns] = static_cast<int32_t>(sums.size(0));
  }
}

void add_to_(const Tensor& total, std::span<const Tensor> parts) {
  for (const Tensor& part : parts) {
    for (int64_t i = 0; i < total.numel(); ++i) element<float>(total, i) += element<float>(part, i);
  }
}

void addresses(const Tensor& a, const std::optional<Tensor>& b, const Tensor& result) {
  for (int64_t i = 0; i < result.numel(); ++i) {
    result.data<uint64_t>()[i] = reinterpret_cast<uintptr_t>((i % 2 == 1 && b ? *b : a).data_ptr());
  }
}

void peek_at(const Tensor& x, int64_t at, const Tensor& result) {
  const int64_t count = result.numel();
  for (int64_t i = 0; i < count; ++i) result.data<double>()[i] = x.data<double>()[at * count + i];
}

void peek_part(const Tensor& x, double part, const Tensor& result) {
  const int64_t n = x.size(-1);
  const double* first = x.data<double>() + static_cast<int64_t>(part * static_cast<double>(n));
  for (int64_t i = 0; i < result.numel(); ++i) result.data<double>()[i] = first[i * n];
}

}  // namespace contract_lab::kernels
