// What keeps a gradient from going missing unnoticed.
//
// The stable shim cannot see autograd at all: it cannot ask whether a tensor requires grad, nor
// count a write, and PyTorch only warns when backward meets such an operator. So this file
// uses five of libtorch's C++ symbols. Without them, operators run only in inference mode.
#pragma once

#include "opwright/hosts/library/libtorch/host.h"

namespace opwright::library::libtorch::autograd {

// Finds the symbols, tries them on a tensor, and says whether they work. If not, the rest does
// nothing.
bool load();

// Gives an operator the kernel with which backward and forward mode raise.
void refuse_derivatives(LibraryHandle at_autograd_key, const char* name);

bool requires_grad(TensorHandle tensor);
void count_write(TensorHandle tensor);

}  // namespace opwright::library::libtorch::autograd
