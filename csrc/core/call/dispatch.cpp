#include "opwright/core/call/dispatch.h"

namespace opwright {

const char* to_string(DispatchKey key) {
  static constexpr const char* kNames[kDispatchKeyCount] = {
      "CPU",          "CUDA",          "HIP",       "XLA",        "MSNPU",
      "MKLDNN",       "OpenGL",        "OpenCL",    "IDEEP",      "Meta",
      "QuantizedCPU", "QuantizedCUDA", "SparseCPU", "SparseCUDA", "SparseHIP"};
  return kNames[static_cast<size_t>(key)];
}

namespace detail {

DispatchKey sparse_or_quantized_key(ScalarType dtype, Layout layout, DeviceType device) {
  const bool quantized = is_quantized(dtype);
  if (quantized && layout == kStrided) {
    if (device == kCPU) return DispatchKey::QuantizedCPU;
    if (device == kCUDA) return DispatchKey::QuantizedCUDA;
  } else if (!quantized) {
    if (device == kCPU) return DispatchKey::SparseCPU;
    if (device == kCUDA) return DispatchKey::SparseCUDA;
    if (device == kHIP) return DispatchKey::SparseHIP;
  }
  fail(ErrorKind::NotImplemented, quantized ? "quantized " : "", "tensors with layout ", layout,
       " are not supported on device type ", device);
}

void fail_missing_kernel(const char* name, DispatchKey key, uint32_t served) {
  std::string keys;
  for (size_t i = 0; i < kDispatchKeyCount; ++i) {
    if ((served >> i & 1) == 0) continue;
    keys += concat(keys.empty() ? "" : ", ", static_cast<DispatchKey>(i));
  }
  fail(ErrorKind::NotImplemented, name, " has no kernel for ", key, "; it has ",
       keys.empty() ? "none in this build" : "one for " + keys);
}

}  // namespace detail
}  // namespace opwright
