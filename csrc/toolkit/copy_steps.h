// What the toolkit's copies and the reference operators share. Private. A caller has checked that
// `dst` is not read-only.
#pragma once

#include "opwright/core/copy/transfer.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// Checks the copy, broadcasts `src`, sets it aside if it overlaps `dst`, and calls `transfer`.
void copy_with(const TensorBase& dst, const TensorBase& src, bool non_blocking,
               const cpu::Kernels& on_cpu, DeviceCopy on_device = nullptr);

void fill_with(const TensorBase& dst, const Scalar& value, const cpu::Kernels& on_cpu);

// A view of a tensor to be filled, in which no dimension repeats an element.
TensorBase distinct_elements(const TensorBase& dst);

// The strides of a new tensor on `device` that has the shape of `model`.
Dims strides_like(const TensorBase& model, Device device, MemoryFormat format);

}  // namespace opwright::detail
