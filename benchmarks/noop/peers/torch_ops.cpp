// The same operator, registered with PyTorch's dispatcher.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

namespace {
void arrays(const at::Tensor&, const at::Tensor&, const at::Tensor&) {}
}  // namespace

TORCH_LIBRARY(noop_peer, library) { library.def("arrays(Tensor a, Tensor b, Tensor c) -> ()"); }
TORCH_LIBRARY_IMPL(noop_peer, CPU, library) { library.impl("arrays", arrays); }
