// Copies that the runtime makes for itself, with no operator. Call them with the GIL, which they
// release meanwhile.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python {

// The tensor's strides, made positive along dimensions that are never stepped along.
Dims tidy_strides(const TensorBase& tensor);

// The tensor on `device`: itself if it is there already.
TensorBase moved_to(const TensorBase& tensor, Device device);

// A plain strided tensor's values in new memory on the same device. One that is non-overlapping and
// dense keeps its strides, and any other becomes contiguous.
TensorBase duplicate(const TensorBase& tensor);

}  // namespace opwright::python
