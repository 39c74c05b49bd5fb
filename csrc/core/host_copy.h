// Plain copies that need no operator: for printing, pickling and simple backends.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// The same values and strides on the CPU, or on `device`: the tensor itself if it is there already.
// Both take sparse and quantized tensors too.
TensorBase to_host(const TensorBase& tensor);
TensorBase to_device(const TensorBase& tensor, Device device);

// Between plain strided tensors of one shape and dtype, which share no element. Within a device
// it does not wait, and takes its turn on the current stream.
void copy_elements(const TensorBase& dst, const TensorBase& src);

// A new contiguous CPU tensor with a plain strided tensor's values.
TensorBase contiguous_host_copy(const TensorBase& tensor);

// The stretch of memory from a plain strided tensor's lowest element to its highest, as a vector.
TensorBase spanned_elements(const TensorBase& tensor);

}  // namespace opwright
