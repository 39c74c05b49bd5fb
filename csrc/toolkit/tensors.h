// Making, filling and copying tensors inside a kernel. The work stays on the tensor's device, and
// takes its turn on the call's stream.
#pragma once

#include <optional>

#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::toolkit {

// Contiguous, and on the call's device unless another is named.
TensorBase empty(IntSpan sizes, ScalarType dtype, std::optional<Device> device = std::nullopt);
TensorBase zeros(IntSpan sizes, ScalarType dtype, std::optional<Device> device = std::nullopt);
TensorBase full(IntSpan sizes, const Scalar& value, ScalarType dtype,
                std::optional<Device> device = std::nullopt);

// Dense, with the shape, the device and the order of dimensions of `model`.
TensorBase empty_like(const TensorBase& model, std::optional<ScalarType> dtype = std::nullopt);
TensorBase zeros_like(const TensorBase& model, std::optional<ScalarType> dtype = std::nullopt);

TensorBase clone(const TensorBase& tensor, MemoryFormat format = MemoryFormat::Preserve);

// Each is `tensor` itself if that is already so.
TensorBase contiguous(const TensorBase& tensor, MemoryFormat format = MemoryFormat::Contiguous);
TensorBase cast(const TensorBase& tensor, ScalarType dtype);

void fill(const TensorBase& dst, const Scalar& value);

// Broadcasts and casts. The two may have any strides, overlap, or be on different devices.
void copy(const TensorBase& dst, const TensorBase& src);

}  // namespace opwright::toolkit
