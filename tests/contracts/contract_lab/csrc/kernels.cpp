// Kernels that take the contract at its word, and so go wrong if it is not kept.
#include "api/functions.h"
#include "opwright/core/tensor/factory.h"

namespace contract_lab::kernels {
namespace {

float& at(const Tensor& vector, int64_t i) { return vector.data<float>()[i * vector.stride(0)]; }

// The element that is `flat`th in row-major order.
float& nth(const Tensor& tensor, int64_t flat) {
  int64_t offset = 0;
  for (int64_t axis = tensor.dim() - 1; axis >= 0; flat /= tensor.size(axis--)) {
    offset += flat % tensor.size(axis) * tensor.stride(axis);
  }
  return tensor.data<float>()[offset];
}

}  // namespace

void leave(const Tensor& /*x*/, const Tensor& /*result*/) {}
void leave(const Tensor& /*a*/, const Tensor& /*b*/, const Tensor& /*result*/) {}
void leave(const Tensor& /*a*/, const Tensor& /*b*/, std::optional<ScalarType> /*dtype*/,
           const Tensor& /*result*/) {}
void leave(const Tensor& /*x*/, const std::optional<Tensor>& /*bias*/, int64_t /*g*/,
           const Tensor& /*result*/) {}
void leave(const Tensor& /*x*/, std::span<const int64_t> /*size*/, double /*scale*/,
           std::optional<int64_t> /*rows*/, const Tensor& /*result*/) {}

void leave(const Tensor& /*x*/, bool /*flag*/, const Tensor& /*result*/) {}

ResultSpec per_pair_shape(const Tensor& self) {
  OPWRIGHT_CHECK(!self.is_cpu() || *static_cast<const float*>(self.data_ptr()) >= 0);
  return {{pairs(self).size(0), 7}, kFloat32};
}

template <class T>
void total_cpu(const Tensor& x, int64_t /*dim*/, const Tensor& result, int64_t outer, int64_t e,
               int64_t inner) {
  static_assert(!std::is_same_v<T, Half>, "only CUDA has this dtype");
  for (int64_t i = 0; i < outer * e * inner; ++i) {
    result.data<T>()[i / (e * inner) * inner + i % inner] += x.data<T>()[i];
  }
}

template <class T, int64_t width, bool silu>
std::string instance(const Tensor& /*weight*/, int64_t shift, int64_t d) {
  return concat(sizeof(T), " ", width, " ", silu, " ", shift, " ", d);
}

template <class T>
T halved(T x) {
  return x / 2;
}

void stack_rows(std::span<const Tensor> rows, const Tensor& result) {
  float* next = result.data<float>();
  for (const Tensor& row : rows) {
    for (int64_t i = 0; i < row.numel(); ++i) *next++ = row.data<float>()[i];
  }
}

void twice(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) nth(result, i) = 2 * nth(x, i);
}

std::tuple<int64_t, std::vector<int64_t>, double> seen_as(const Tensor& x, int64_t /*pitch*/) {
  return {
      reinterpret_cast<intptr_t>(x.data_ptr()), {x.stride(0), x.stride(1)}, nth(x, x.numel() - 1)};
}

void biased(const Tensor& x, const std::optional<Tensor>& /*bias*/, const Tensor& dx,
            const std::optional<Tensor>& dbias) {
  kernels::twice(x, dx);
  if (dbias) at(*dbias, 0) = 7;
}

Tensor first_rows(const Tensor& x, int64_t count) {
  Tensor result = empty({count, x.size(1)}, kFloat32);
  for (int64_t i = 0; i < result.numel(); ++i) nth(result, i) = nth(x, i % x.numel());
  return result;
}

Tensor transposed(const Tensor& x) {
  return make_view(x, {x.size(1), x.size(0)}, {x.stride(1), x.stride(0)}, x.storage_offset());
}

std::tuple<Tensor, Tensor, std::vector<Tensor>> same(const Tensor& x) {
  return {x, x, {kernels::transposed(x)}};
}

Tensor alias(const Tensor& x) { return kernels::transposed(x); }

void gain_(const Tensor& x, double by) {
  for (int64_t i = 0; i < x.numel(); ++i) at(x, i) *= static_cast<float>(by);
}

void flip_into(const Tensor& x, const Tensor& out) {
  for (int64_t i = 0; i < x.numel(); ++i) at(out, i) = at(x, x.numel() - 1 - i);
}

ResultSpec flip_shape(const Tensor& self) {
  OPWRIGHT_CHECK(self.dim() == 1, "flip() takes a vector");
  return {self.sizes(), self.dtype()};
}

inline float axpy(float y, float x) { return y + 2 * x; }

int64_t address_of_input(const Tensor& x, const Tensor& /*written*/) {
  return reinterpret_cast<intptr_t>(x.data_ptr());
}

int64_t address_of_input(const Tensor& x, const Tensor& written,
                         const std::optional<Tensor>& /*other*/) {
  return kernels::address_of_input(x, written);
}

void add_all_(std::span<const Tensor> targets, std::span<const Tensor> sources) {
  for (size_t t = 0; t < targets.size(); ++t) {
    for (int64_t i = 0; i < targets[t].numel(); ++i) at(targets[t], i) += at(sources[t], i);
  }
}

}  // namespace contract_lab::kernels
