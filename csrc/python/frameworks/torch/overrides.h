// The extension's side of `_adapters/torch/registration/overrides.py`.
#pragma once

namespace opwright::python {

// Has the package look for kernels that C++ has given its operators, if the process has loaded a
// library since it last looked. PyTorch announces no registration.
void notice_new_libraries();

}  // namespace opwright::python
