// The extension's side of `_adapters/torch/calls/routes.py`, which fills in each overload's
// TorchRoute.
#pragma once

namespace opwright::python {

// Has the package register its operators with PyTorch, if it has not yet. A failure is an error if
// the call cannot go on without, and otherwise one warning.
void load_torch_routes(bool is_required);

}  // namespace opwright::python
