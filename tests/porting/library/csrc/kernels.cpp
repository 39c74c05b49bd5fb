// It is initialised before the file that defines its operators.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/library.h>

namespace {

at::Tensor scaled(const at::Tensor& x, double by, at::IntArrayRef dims) {
  TORCH_CHECK_VALUE(by != 0, "cannot scale by ", by);
  return x.flip(dims) * by;
}

void clear(at::Tensor& x) { x.zero_(); }

at::Tensor row_norms(const at::Tensor& x) {
  at::Tensor norms = at::empty({x.size(0)}, x.options());
  at::parallel_for(0, x.size(0), 1, [&](int64_t begin, int64_t end) {
    for (const auto i : c10::irange(begin, end)) norms[i] = x[i].pow(2).sum().sqrt();
  });
  return norms;
}

}  // namespace

TORCH_LIBRARY_IMPL(shelf, CPU, m) {
  m.impl("scaled", &scaled).impl("shelf::clear_", clear).impl("row_norms", TORCH_FN(row_norms));
}

TORCH_LIBRARY_IMPL(shelf, Meta, m) {
  m.impl("row_norms", [](const at::Tensor& x) { return x.new_empty({x.size(0)}); });
}
