// CPU tensors from PyTorch's allocator, made through its stable C interface.
//
// That needs no GIL, which a kernel must never wait for: it may hold a lock that the GIL's holder
// wants.
#pragma once

#include <optional>

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// Finds the interface, if PyTorch is imported. Call it with the GIL, before any of the others.
void prepare_host_tensors();

// Nothing where PyTorch lacks the dtype, the memory, or a way to hand the tensor to Python.
std::optional<Storage> allocate_host_tensor(const TensorBase& layout, size_t nbytes);

bool is_host_tensor(const Memory& memory);

// The tensor that `memory` was allocated as.
Ref take_host_tensor(const Memory& memory);

}  // namespace opwright::python::torch
