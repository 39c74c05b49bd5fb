// Where a tensor's data lives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "opwright/core/device/device_table.h"

namespace opwright {

enum class DeviceType : uint8_t {
#define OPWRIGHT_ROW(enumerator, ...) enumerator,
  OPWRIGHT_DEVICES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
  // ATen's name for their number, with which kernels size tables.
  COMPILE_TIME_MAX_DEVICE_TYPES,
};

namespace detail {
inline constexpr const char* kDeviceNames[] = {
#define OPWRIGHT_ROW(enumerator, name, ...) name,
    OPWRIGHT_DEVICES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
};
}  // namespace detail

inline constexpr size_t kDeviceTypeCount = std::size(detail::kDeviceNames);

inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;
inline constexpr DeviceType kHIP = DeviceType::HIP;
inline constexpr DeviceType kXLA = DeviceType::XLA;
inline constexpr DeviceType kMeta = DeviceType::Meta;

// A device with no index means the current one of its type. A tensor's device always has an index,
// except on the CPU and Meta, which never do.
class Device {
 public:
  constexpr Device(DeviceType type = kCPU) : code_(static_cast<int64_t>(type)) {}
  Device(DeviceType type, int64_t index);
  explicit Device(std::string_view text);  // "cuda" or "cuda:1"

  constexpr DeviceType type() const { return static_cast<DeviceType>(code_ & kTypeMask); }
  constexpr bool has_index() const { return code_ > kTypeMask; }
  // 0 when there is none.
  constexpr int index() const {
    return has_index() ? static_cast<int>((code_ >> kTypeBits) - 1) : 0;
  }
  constexpr bool is_cpu() const { return type() == kCPU; }
  constexpr bool is_cuda() const { return type() == kCUDA; }
  constexpr bool is_meta() const { return type() == kMeta; }

  constexpr bool operator==(const Device&) const = default;

 private:
  static constexpr int kTypeBits = 8;
  static constexpr int64_t kTypeMask = (1 << kTypeBits) - 1;

  // The type, and above it one more than the index. Every call copies and compares several devices.
  int64_t code_;
};

const char* to_string(DeviceType type);  // "cuda"
std::string to_string(Device device);    // "cuda:1"
std::optional<DeviceType> parse_device_type(std::string_view name);

}  // namespace opwright
