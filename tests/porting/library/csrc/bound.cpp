#include <torch/torch.h>

#include <thread>

namespace {

using at::Tensor;
using namespace torch::indexing;

struct Counter {
  Tensor total;
};

// NOLINTBEGIN(performance-unnecessary-value-param): as extensions are written
std::vector<Tensor> expressions(Tensor x, Tensor y) {
  Tensor updated = x.clone();
  (updated += y) *= 2;
  updated.index_put_({Slice(), 0}, -1);
  return {1 / x,
          2 - x * y,
          -x % 2,
          (x > 2) | (4 <= y),
          updated,
          x.index({"...", None, Slice(1, None, 2)}),
          x.index({x > 2}),
          at::arange(3, x.options()),
          at::randperm(1),
          torch::tensor({{1, 2}, {3, 4}}),
          at::where(x > 2, x, y).mean({0, 1}, true),
          std::get<1>(x.max(1)),
          at::stack(x.unbind(1)),
          at::einsum("ij,kj->ik", {x, y})};
}
// NOLINTEND(performance-unnecessary-value-param)

Tensor grown(const Tensor& x) {
  Tensor out = at::zeros({1}, x.options());
  const Tensor alias = out;
  const Tensor first = out[0];
  at::cumsum_out(out.resize_({0}), x, 0);
  *first.data_ptr<float>() += 100;
  return alias.unsqueeze_(0).narrow(1, 0, 2);
}

Tensor sums_on_threads(const Tensor& x) {
  Tensor sums = at::zeros({x.size(0)}, x.options());
#pragma omp parallel for num_threads(2)
  for (int64_t i = 3; i < x.size(0); ++i) sums[i].add_(x[i].sum());
#pragma omp parallel for num_threads(2) schedule(dynamic)
  for (int64_t i = 1; i < 3; ++i) sums[i].add_(x[i].sum());
  std::thread([&] { sums[0].add_(x[0].sum()); }).join();
  return sums;
}

void refuse(const std::string& how, const Tensor& x) {
  TORCH_CHECK_TYPE(how != "type", "not that type");
  TORCH_CHECK_INDEX(how != "index", "not that index");
  if (how == "invert") at::linalg_inv(x);
  try {
    x.cumsum(5);
  } catch (const c10::Error&) {
    TORCH_WARN("caught");
  }
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("expressions", &expressions);
  m.def("grown", &grown);
  m.def("sums_on_threads", &sums_on_threads);
  m.def("refuse", &refuse);
  m.def("last_column", [](const Tensor& x) { return x.t()[-1]; });
  m.def("same", [](const Tensor& x) { return x.contiguous(); });
  m.def(
      "filled",
      [](at::IntArrayRef shape, const at::Scalar& value, std::optional<at::ScalarType> dtype) {
        return at::full(shape, value, at::TensorOptions().dtype(dtype));
      },
      py::arg("shape"), py::arg("value"), py::arg("dtype") = py::none());
  m.def("noise", [](const at::Generator& generator) { return at::rand({3}, generator); });
  m.def("from_memory", [] {
    double values[] = {3, 1, 2};
    return torch::from_blob(values, {3}, torch::kDouble).argsort();
  });
  py::class_<Counter>(m, "Counter")
      .def(py::init<Tensor>())
      .def("first", [](const Counter& counter) { return *counter.total.data_ptr<float>(); })
      .def("add", [](Counter& counter, const Tensor& x) { return counter.total += x; });
}
