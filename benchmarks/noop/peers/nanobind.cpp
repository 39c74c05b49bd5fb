// The same operators, bound with nanobind.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace nb = nanobind;

NB_MODULE(noop_nanobind, module) {
  module.def(
      "numbers", [](int64_t, int64_t, double) {}, nb::arg("a"), nb::arg("b"), nb::kw_only(),
      nb::arg("scale") = 1.0);
  module.def("arrays", [](const nb::ndarray<>&, const nb::ndarray<>&, const nb::ndarray<>&) {});
}
