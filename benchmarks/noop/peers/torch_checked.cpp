// The same operators as a TORCH_LIBRARY would have them, with the contract's checks made by hand.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

namespace {

void arrays(const at::Tensor&, const at::Tensor&, const at::Tensor&) {}

at::Tensor product(const at::Tensor& x, const at::Tensor& weight, double /*eps*/) {
  TORCH_CHECK(x.scalar_type() == at::kFloat && weight.scalar_type() == at::kFloat);
  TORCH_CHECK(x.is_contiguous() && weight.is_contiguous() && x.sizes() == weight.sizes());
  return at::empty(x.sizes(), x.options());
}

}  // namespace

TORCH_LIBRARY(noop_checked, library) {
  library.def("arrays(Tensor a, Tensor b, Tensor c) -> ()");
  library.def("product(Tensor x, Tensor weight, float eps=1e-6) -> Tensor");
}

TORCH_LIBRARY_IMPL(noop_checked, CPU, library) {
  library.impl("arrays", arrays);
  library.impl("product", product);
}
