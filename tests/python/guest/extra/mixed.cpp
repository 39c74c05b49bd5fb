// A pybind11 module of its own, which passes the package's tensors through the caster.
#include "api/functions.h"
#include "opwright/python/pybind11.h"

PYBIND11_MODULE(mixed, module) {
  module.def("four_times", [](const guest::Tensor& x) { return guest::twice(guest::twice(x)); });
  module.def("same", [](const guest::Tensor& x) { return x; });
  module.def("same", [](int number) { return number; });
}
