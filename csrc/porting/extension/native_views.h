// Included before the toolkit's views, it has each of them leave some tensors to PyTorch.
#pragma once

#include "opwright/porting/stubs/stub.h"

namespace opwright::aten::internal {
// False if PyTorch must make the view, as it must for a tensor that is fake or is being traced.
bool begin_native_view(const TensorBase& tensor);
// Before a change to the tensor's place in autograd, which only its later views must follow.
void part_from_views(const TensorBase& tensor);
}  // namespace opwright::aten::internal

#define OPWRIGHT_UNLESS_NATIVE(name, ...)     \
  static internal::Stub stub("torch:" #name); \
  if (!internal::begin_native_view(*this)) return stub({*this, __VA_ARGS__}).as<Tensor>()
