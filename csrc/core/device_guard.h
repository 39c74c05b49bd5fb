// Making a device current for the length of a scope.
#pragma once

#include <optional>

#include "opwright/core/backend.h"

namespace opwright {

namespace detail {
class Unguarded;
}  // namespace detail

// A device with no index is the one that is current already.
class DeviceGuard {
 public:
  explicit DeviceGuard(Device device) {
    if (!device.is_cpu()) enter(device);
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() {
    if (owner_ != nullptr) leave();
  }

  // Whether this thread is inside a guard for one of the backend's devices.
  static bool is_active(const Backend& owner) { return outermost(owner) != nullptr; }

 private:
  friend class detail::Unguarded;

  void enter(Device device);
  void leave() noexcept;
  static DeviceGuard* outermost(const Backend& owner);

  Backend* owner_ = nullptr;
  DeviceGuard* outer_ = nullptr;
  SavedDevice previous_ = 0;
};

class OptionalDeviceGuard : DeviceGuard {
 public:
  explicit OptionalDeviceGuard(std::optional<Device> device) : DeviceGuard(device.value_or(kCPU)) {}
};

namespace detail {

// Steps outside this thread's guards, to call a framework that has its own idea of the current
// device. What it switches to takes effect when the guards end, and not inside them.
class Unguarded {
 public:
  explicit Unguarded(Backend& owner);
  Unguarded(const Unguarded&) = delete;
  Unguarded& operator=(const Unguarded&) = delete;
  ~Unguarded();

 private:
  DeviceGuard* outermost_;
  DeviceGuard* innermost_ = nullptr;
  SavedDevice inside_ = 0;
};

}  // namespace detail
}  // namespace opwright
