#include <Python.h>
#include <torch/library.h>
#include <torch/script.h>

extern "C" PyObject* PyInit__C() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C", nullptr, -1, nullptr};
  return PyModule_Create(&definition);
}

namespace {

std::tuple<at::Tensor, int64_t> sorted_and_count(const at::Tensor& x,
                                                 const std::optional<at::Tensor>& more) {
  const at::Tensor all = more ? at::cat({x, *more}) : x;
  return {std::get<0>(all.sort(-1, true)), all.numel()};
}

const auto legacy = torch::RegisterOperators()
                        .op("shelf::answer", []() -> int64_t { return ANSWER; })
                        .op("shelf::sorted_and_count", &sorted_and_count);

}  // namespace

#define DEFINE_UNARY(name) m.def(#name "(Tensor x) -> Tensor")

TORCH_LIBRARY(shelf, m) {
  m.def("scaled(Tensor x, float by=2.0, *, int[] dims=[0]) -> Tensor");
  m.def("clear_(Tensor(a!) x) -> ()");
  DEFINE_UNARY(row_norms);
  m.def("squared", [](const at::Tensor& x) { return x.t().narrow(0, 1, 1).pow(2); });
}
