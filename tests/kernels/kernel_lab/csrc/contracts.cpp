// Kernels whose arguments and results a contract looks after.
#include <cmath>

#include "ops/arithmetic.h"
#include "ops/blank.h"
#include "ops/halves.h"
#include "ops/heads.h"
#include "ops/histogram.h"
#include "ops/options.h"
#include "ops/positives.h"
#include "ops/rms_norm.h"
#include "ops/scatter_rows.h"
#include "ops/sized.h"
#include "ops/type_sizes.h"

namespace kernel_lab::kernels {

template <class T>
void rms_norm_cpu(const Tensor& x, const Tensor& weight, double eps, const Tensor& result) {
  const int64_t d = weight.numel();
  for (int64_t start = 0; start < x.numel(); start += d) {
    const T* row = x.data<T>() + start;
    double squares = 0;
    for (int64_t i = 0; i < d; ++i) squares += row[i] * row[i];
    const double scale = 1 / std::sqrt(squares / static_cast<double>(d) + eps);
    for (int64_t i = 0; i < d; ++i) {
      result.data<T>()[start + i] = static_cast<T>(row[i] * scale * weight.data<T>()[i]);
    }
  }
}

template <class A, class B, class C>
std::string type_sizes_cpu(const Tensor& /*a*/, const Tensor& /*b*/,
                           const std::optional<Tensor>& /*c*/) {
  return concat(sizeof(A), " ", sizeof(B), " ", sizeof(C));
}

template <>
std::string type_sizes_cpu<Half, Half, int64_t>(const Tensor& /*a*/, const Tensor& /*b*/,
                                                const std::optional<Tensor>& /*c*/) {
  return "specialised";
}

void leave(const Tensor& /*x*/, const Tensor& /*result*/) {}

void leave(const Tensor& /*q*/, const Tensor& /*table*/, const std::optional<Tensor>& /*scale*/,
           const Tensor& /*result*/) {}

void leave(std::span<const int64_t> /*sizes*/, std::optional<ScalarType> /*dtype*/,
           std::optional<Device> /*device*/, const Tensor& /*result*/) {}

void leave(std::span<const int64_t> /*sizes*/, int64_t /*a*/, int64_t /*b*/,
           std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
           const Tensor& /*result*/) {}

void leave(int64_t /*a*/, int64_t /*b*/, int64_t /*quotient*/, int64_t /*remainder*/,
           int64_t /*ceiling*/) {}

void leave(std::optional<std::string_view> /*mode*/, ScalarType /*dtype*/,
           std::optional<int64_t> /*limit*/, const Scalar& /*value*/) {}

void scatter_rows_cpu(const Tensor& cache, const Tensor& rows, const Tensor& slots) {
  for (int64_t row = 0; row < rows.size(0); ++row) {
    const int64_t slot = slots.data<int64_t>()[row];
    OPWRIGHT_CHECK(slot >= 0 && slot < cache.size(0), "there is no slot ", slot);
    for (int64_t i = 0; i < rows.size(1); ++i) {
      cache.data<float>()[slot * cache.stride(0) + i] = rows.data<float>()[row * rows.size(1) + i];
    }
  }
}

void histogram_cpu(const Tensor& x, int64_t bins, const Tensor& counts, const Tensor& total) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    ++counts.data<int64_t>()[x.data<int64_t>()[i] % bins];
    *total.data<int64_t>() += x.data<int64_t>()[i];
  }
}

std::tuple<Tensor, int64_t> positives_cpu(const Tensor& x, bool cheat, const Tensor& mask) {
  int64_t count = 0;
  for (int64_t i = 0; i < x.numel(); ++i) {
    mask.data<bool>()[i] = x.data<float>()[i] > 0;
    count += mask.data<bool>()[i] ? 1 : 0;
  }
  if (cheat) return {empty({count}, kInt32), count};
  const Tensor kept = empty({count}, kFloat32);
  for (int64_t i = 0, next = 0; i < x.numel(); ++i) {
    if (mask.data<bool>()[i]) kept.data<float>()[next++] = x.data<float>()[i];
  }
  return {kept, count};
}

}  // namespace kernel_lab::kernels
