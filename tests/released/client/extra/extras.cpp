#include "api/functions.h"
#include "opwright/python/pybind11.h"

PYBIND11_MODULE(extras, module) {
  module.def("four_times", [](const client::Tensor& x) { return client::gain(client::gain(x)); });
}
