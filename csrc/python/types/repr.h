// Prints a tensor as PyTorch would, showing only the edges of a large one.
#pragma once

#include <string>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python {

std::string tensor_repr(const TensorBase& tensor);

}  // namespace opwright::python
