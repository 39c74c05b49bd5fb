// The one route of every copy, within a device or between two, over the public backend interface.
#pragma once

#include "opwright/core/copy/kernels.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

// A copy within one device, with any strides and any cast, in its current stream's order.
using DeviceCopy = void (*)(const TensorBase& dst, const TensorBase& src);

// What a kind of device does for itself. Where it has none, the host casts and rearranges.
struct DeviceKernels {
  DeviceCopy copy = nullptr;
  // `dst` is not empty, and repeats no element.
  void (*fill)(const TensorBase& dst, const void* element) = nullptr;
};

// A backend sets its own from a static initialiser.
DeviceKernels& device_kernels(DeviceType type);

// The tensors have the same sizes and share no element. `on_device` replaces the device's own copy.
void transfer(const TensorBase& dst, const TensorBase& src, bool non_blocking,
              const cpu::Kernels& on_cpu, DeviceCopy on_device = nullptr);

// The sizes without the repetition that zero strides add.
Dims distinct_sizes(const TensorBase& tensor);

}  // namespace opwright::detail
