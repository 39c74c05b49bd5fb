// What a kernel needs to know of a device to shape its launch.
#pragma once

#include "opwright/core/device/device.h"

namespace opwright::cuda {

struct DeviceProperties {
  explicit DeviceProperties(Device device);

  int multiprocessor_count;
  int max_threads_per_block;
  int warp_size;
  int shared_memory_per_block;
  int shared_memory_per_block_optin;  // for a kernel that asks, with `cudaFuncSetAttribute`
  int compute_capability;             // 90 for 9.0
};

// The driver is asked once for each device. With no index, this is the current one.
const DeviceProperties& device_properties(Device device = kCUDA);

}  // namespace opwright::cuda
