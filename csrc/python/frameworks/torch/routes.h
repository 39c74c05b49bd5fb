// The extension's side of `_adapters/torch/routes.py`, which fills in each overload's TorchRoute.
#pragma once

namespace opwright::python {

// Has the package register its operators with PyTorch, if it has not yet. A failure is an error if
// the call cannot go on without, and otherwise one warning.
void load_torch_routes(bool is_required);

// Has the package look for kernels that C++ has given its operators, if the process has loaded a
// library since it last looked. PyTorch announces no registration.
void notice_new_libraries();

}  // namespace opwright::python
