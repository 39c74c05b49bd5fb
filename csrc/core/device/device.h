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
  constexpr Device(DeviceType type = kCPU) : type_(type) {}
  Device(DeviceType type, int64_t index);
  explicit Device(std::string_view text);  // "cuda" or "cuda:1"

  constexpr DeviceType type() const { return type_; }
  constexpr bool has_index() const { return has_index_; }
  constexpr int index() const { return index_; }  // 0 when there is none
  constexpr bool is_cpu() const { return type_ == kCPU; }
  constexpr bool is_cuda() const { return type_ == kCUDA; }
  constexpr bool is_meta() const { return type_ == kMeta; }

  constexpr bool operator==(const Device&) const = default;

 private:
  DeviceType type_;
  bool has_index_ = false;
  int32_t index_ = 0;
};

const char* to_string(DeviceType type);  // "cuda"
std::string to_string(Device device);    // "cuda:1"
std::optional<DeviceType> parse_device_type(std::string_view name);

}  // namespace opwright
