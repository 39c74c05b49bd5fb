// Structured operators, and those whose out variants are generated. All take float64 vectors.
#include <algorithm>

#include "ops/bounds.h"
#include "ops/negate_all_.h"
#include "ops/reversed.h"
#include "ops/shift.h"
#include "ops/subtract_.h"

namespace kernel_lab::kernels {
namespace {

double& at(const Tensor& vector, int64_t i) { return vector.data<double>()[i * vector.stride(0)]; }

}  // namespace

ResultSpec shift_shape(const Tensor& self, double /*by*/) {
  OPWRIGHT_CHECK(self.dim() == 1, "shift(): self must be a vector");
  return {self.sizes(), self.dtype()};
}

void shift_out_cpu(const Tensor& self, double by, const Tensor& out) {
  for (int64_t i = 0; i < self.numel(); ++i) at(out, i) = at(self, i) + by;
}

std::array<ResultSpec, 2> bounds_shape(const Tensor& self) {
  return {ResultSpec({1}, self.dtype()), ResultSpec({1}, self.dtype())};
}

void bounds_out(const Tensor& self, const Tensor& low, const Tensor& high) {
  at(low, 0) = at(high, 0) = at(self, 0);
  for (int64_t i = 1; i < self.numel(); ++i) {
    at(low, 0) = std::min(at(low, 0), at(self, i));
    at(high, 0) = std::max(at(high, 0), at(self, i));
  }
}

Tensor reversed(const Tensor& self) {
  const int64_t last = self.storage_offset() + (self.numel() - 1) * self.stride(0);
  return make_view(self, self.sizes(), {-self.stride(0)}, last);
}

const Tensor& subtract_(const Tensor& self, const Tensor& other) {
  for (int64_t i = 0; i < self.numel(); ++i) at(self, i) -= at(other, i);
  return self;  // NOLINT(*-return-const-ref-from-parameter): the schema returns self
}

void negate_all_(std::span<const Tensor> self) {
  for (const Tensor& each : self) {
    for (int64_t i = 0; i < each.numel(); ++i) at(each, i) = -at(each, i);
  }
}

}  // namespace kernel_lab::kernels
