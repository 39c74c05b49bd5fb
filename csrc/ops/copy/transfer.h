// Copies that involve a device other than the CPU, through the public backend interface alone.
#pragma once

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::kernels {

// A device's own kernel for a copy within that device, with any strides and any cast.
using DeviceCopy = void (*)(const TensorBase& dst, const TensorBase& src);

// `src` is as `prepare_copy` returns it. With no `device_copy`, the host casts and rearranges.
void transfer(const TensorBase& dst, const TensorBase& src, bool non_blocking,
              DeviceCopy device_copy = nullptr);

}  // namespace opwright::kernels
