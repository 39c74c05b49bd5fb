#include "opwright/core/call/dispatch.h"

namespace opwright::detail {

DispatchKey sparse_or_quantized_key(ScalarType dtype, Layout layout, DeviceType device) {
  const bool quantized = is_quantized(dtype);
  const bool is_Quantized = quantized && layout == kStrided;
  const bool is_Sparse = !quantized;
#define OPWRIGHT_ROW(kind, type) \
  if (is_##kind && device == DeviceType::type) return DispatchKey::kind##type;
  OPWRIGHT_OTHER_KEYS(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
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

}  // namespace opwright::detail
