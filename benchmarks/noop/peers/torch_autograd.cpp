// `unary` and `product` as a PyTorch extension would have them, each with a C++ autograd function.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

namespace {

using at::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor like(const Tensor& x) { return at::empty(x.sizes(), x.options()); }

Tensor unary(const Tensor& x) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("noop_autograd::unary", "")
                             .typed<decltype(unary)>();
  return op.call(x);
}

Tensor product(const Tensor& x, const Tensor& weight, double eps) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("noop_autograd::product", "")
                             .typed<decltype(product)>();
  return op.call(x, weight, eps);
}

struct Unary : torch::autograd::Function<Unary> {
  static Tensor forward(AutogradContext*, const Tensor& x) {
    const at::AutoDispatchBelowADInplaceOrView below;
    return unary(x);
  }
  static variable_list backward(AutogradContext*, variable_list grads) { return {unary(grads[0])}; }
};

struct Product : torch::autograd::Function<Product> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight, double eps) {
    const at::AutoDispatchBelowADInplaceOrView below;
    ctx->save_for_backward({x, weight});
    ctx->saved_data["eps"] = eps;
    return product(x, weight, eps);
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const variable_list saved = ctx->get_saved_variables();
    const double eps = ctx->saved_data["eps"].toDouble();
    const Tensor grad = grads[0].contiguous();
    return {product(grad, saved[1], eps), product(grad, saved[0], eps), Tensor()};
  }
};

// As built-in operators do, these make no node where nothing requires grad.
Tensor record_unary(const Tensor& x) {
  if (at::GradMode::is_enabled() && x.requires_grad()) return Unary::apply(x);
  const at::AutoDispatchBelowADInplaceOrView below;
  return unary(x);
}

Tensor record_product(const Tensor& x, const Tensor& weight, double eps) {
  if (at::GradMode::is_enabled() && (x.requires_grad() || weight.requires_grad())) {
    return Product::apply(x, weight, eps);
  }
  const at::AutoDispatchBelowADInplaceOrView below;
  return product(x, weight, eps);
}

}  // namespace

TORCH_LIBRARY(noop_autograd, library) {
  library.def("unary(Tensor x) -> Tensor");
  library.def("product(Tensor x, Tensor weight, float eps=1e-6) -> Tensor");
}
TORCH_LIBRARY_IMPL(noop_autograd, CPU, library) {
  library.impl("unary", like);
  library.impl("product", [](const Tensor& x, const Tensor&, double) { return like(x); });
}
TORCH_LIBRARY_IMPL(noop_autograd, Autograd, library) {
  library.impl("unary", record_unary);
  library.impl("product", record_product);
}
