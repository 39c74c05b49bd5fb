// PyTorch's current device, stream and allocator on a GPU.
#pragma once

#include "opwright/core/stream.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// These two need the GIL. The first imports and starts nothing.
bool has_started_cuda();
bool can_use_cuda();

ForeignRuntime& runtime();

// Memory that is a tensor of PyTorch's with this layout. The block's context is that tensor.
Storage allocate_device_tensor(const TensorBase& layout, size_t nbytes);
bool is_device_tensor(const Memory& memory);

}  // namespace opwright::python::torch
