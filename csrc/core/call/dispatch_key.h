// Which family of kernels serves a tensor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/device/device.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/tensor/layout.h"

namespace opwright {

// In rising priority. The strided keys come first, and mirror `DeviceType`.
enum class DispatchKey : uint8_t {
#define OPWRIGHT_STRIDED_ROW(device, ...) device,
#define OPWRIGHT_OTHER_ROW(kind, device) kind##device,
  OPWRIGHT_DEVICES(OPWRIGHT_STRIDED_ROW) OPWRIGHT_OTHER_KEYS(OPWRIGHT_OTHER_ROW)
#undef OPWRIGHT_STRIDED_ROW
#undef OPWRIGHT_OTHER_ROW
};

namespace detail {
inline constexpr const char* kDispatchKeyNames[] = {
#define OPWRIGHT_STRIDED_ROW(device, ...) #device,
#define OPWRIGHT_OTHER_ROW(kind, device) #kind #device,
    OPWRIGHT_DEVICES(OPWRIGHT_STRIDED_ROW) OPWRIGHT_OTHER_KEYS(OPWRIGHT_OTHER_ROW)
#undef OPWRIGHT_STRIDED_ROW
#undef OPWRIGHT_OTHER_ROW
};
}  // namespace detail

inline constexpr size_t kDispatchKeyCount = std::size(detail::kDispatchKeyNames);

constexpr const char* to_string(DispatchKey key) {
  return detail::kDispatchKeyNames[static_cast<size_t>(key)];
}

namespace detail {
DispatchKey sparse_or_quantized_key(ScalarType dtype, Layout layout, DeviceType device);
}  // namespace detail

// Raises NotImplementedError for a combination that has no key.
inline DispatchKey compute_dispatch_key(ScalarType dtype, Layout layout, DeviceType device) {
  if (layout == kStrided && !is_quantized(dtype)) return static_cast<DispatchKey>(device);
  return detail::sparse_or_quantized_key(dtype, layout, device);
}

}  // namespace opwright
