#include "opwright/cuda/properties.h"

#include "opwright/cuda/driver.h"

namespace opwright::cuda {

DeviceProperties::DeviceProperties(Device device) {
  const auto ask = [&](cudaDeviceAttr attribute) {
    int value = 0;
    OPWRIGHT_CUDA_CHECK(cudaDeviceGetAttribute(&value, attribute, device.index()));
    return value;
  };
  multiprocessor_count = ask(cudaDevAttrMultiProcessorCount);
  max_threads_per_block = ask(cudaDevAttrMaxThreadsPerBlock);
  warp_size = ask(cudaDevAttrWarpSize);
  shared_memory_per_block = ask(cudaDevAttrMaxSharedMemoryPerBlock);
  shared_memory_per_block_optin = ask(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  compute_capability =
      10 * ask(cudaDevAttrComputeCapabilityMajor) + ask(cudaDevAttrComputeCapabilityMinor);
}

const DeviceProperties& device_properties(Device device) {
  OPWRIGHT_CHECK(device.is_cuda(), "device_properties(): ", device, " is not a CUDA device");
  return detail::state_of<DeviceProperties>(device);
}

}  // namespace opwright::cuda
