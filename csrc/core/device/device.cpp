#include "opwright/core/device/device.h"

#include <charconv>

#include "opwright/core/platform/error.h"

namespace opwright {
namespace {

DeviceType type_in(std::string_view text) {
  if (auto type = parse_device_type(text.substr(0, text.find(':')))) return *type;
  std::string known;
  for (const char* name : detail::kDeviceNames) known += concat(known.empty() ? "" : ", ", name);
  fail(ErrorKind::Runtime, "invalid device '", text, "': its type must be one of ", known);
}

}  // namespace

Device::Device(DeviceType type, int64_t index) : Device(type) {
  if (index < 0 || index > INT32_MAX) {
    fail(ErrorKind::Runtime, "invalid device index ", index, ": expected 0 to ", INT32_MAX);
  }
  code_ |= (index + 1) << kTypeBits;
}

Device::Device(std::string_view text) : Device(type_in(text)) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return;
  const std::string_view digits = text.substr(colon + 1);
  // Printing the number back rejects trailing text and leading zeros.
  int32_t number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (parsed.ec != std::errc{} || number < 0 || digits != concat(number)) {
    fail(ErrorKind::Runtime, "invalid device '", text, "': expected an index as in '", type(),
         ":0'");
  }
  *this = Device(type(), number);
}

const char* to_string(DeviceType type) { return detail::kDeviceNames[static_cast<size_t>(type)]; }

std::string to_string(Device device) {
  return device.has_index() ? concat(device.type(), ":", device.index()) : concat(device.type());
}

std::optional<DeviceType> parse_device_type(std::string_view name) {
  for (size_t i = 0; i < kDeviceTypeCount; ++i) {
    if (name == detail::kDeviceNames[i]) return static_cast<DeviceType>(i);
  }
  return std::nullopt;
}

}  // namespace opwright
