// Hands tensors to PyTorch.
#pragma once

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

Ref share_tensor(TensorBase tensor);

}  // namespace opwright::python::torch
