// Making a device current for the length of a scope.
#pragma once

#include <optional>

#include "opwright/core/device/backend.h"

namespace opwright {

// Does nothing for a device with no index, which is the current one already.
class DeviceGuard {
 public:
  explicit DeviceGuard(Device device) {
    if (!device.has_index()) return;
    Backend& owner = backend(device.type());
    previous_ = owner.current_device();
    if (previous_ == device.index()) return;
    owner.set_device(resolve_device(device).index());
    changed_ = &owner;
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() {
    try {
      if (changed_ != nullptr) changed_->set_device(previous_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call reports a lost device
    }
  }

 private:
  Backend* changed_ = nullptr;
  int previous_ = 0;
};

class OptionalDeviceGuard : DeviceGuard {
 public:
  explicit OptionalDeviceGuard(std::optional<Device> device) : DeviceGuard(device.value_or(kCPU)) {}
};

}  // namespace opwright
