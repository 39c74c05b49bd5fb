// The same sources as an extension of PyTorch's own.
#include <torch/library.h>

// NOLINTBEGIN(bugprone-suspicious-include): one unit, since libtorch's headers are slow to compile
#include "csrc/probe.cpp"
#include "csrc/random_chain.cpp"
// NOLINTEND(bugprone-suspicious-include)

TORCH_LIBRARY(TORCH_EXTENSION_NAME, m) {
  m.def("probe", [](const std::string& device) { return probe(device); });
  m.def("random_chain", random_chain);
}
