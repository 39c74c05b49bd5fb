// What a kind of device must provide. A backend is linked into the extension that uses it.
#pragma once

#include <cstddef>

#include "opwright/core/device.h"
#include "opwright/core/storage.h"
#include "opwright/core/tensor_base.h"

namespace opwright {

// A queue of work on one device. The handle is the backend's own, such as a `cudaStream_t`.
struct Stream {
  Device device;
  void* handle = nullptr;

  bool operator==(const Stream&) const = default;
};

// A point in a stream, as the backend's own handle.
using EventHandle = void*;

// The defaults describe one device that does its work at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual int device_count() { return 1; }
  virtual int current_device() { return 0; }
  virtual void set_device(int /*index*/) {}

  // Whether a tensor on this device may have any strides, or only those of a memory format.
  virtual bool supports_strides() const { return true; }

  // Memory that is ready for work on the device's current stream.
  virtual Storage allocate(Device device, size_t nbytes) = 0;
  virtual Storage allocate_pinned(size_t nbytes);

  // Copies `src.nbytes()` bytes between two dense tensors, each on the CPU or on one of this
  // backend's devices. A backend that returns early keeps both alive until the copy is over.
  virtual void copy(const TensorBase& dst, const TensorBase& src, bool non_blocking) = 0;

  virtual Stream current_stream(Device device) { return {device}; }
  virtual void set_current_stream(Stream /*stream*/) {}
  virtual void synchronize(Stream /*stream*/) {}

  virtual EventHandle record_event(Stream /*stream*/) { return nullptr; }
  virtual void wait_event(Stream /*stream*/, EventHandle /*event*/) {}
  virtual void destroy_event(EventHandle /*event*/) noexcept {}
};

// Call from a static initialiser. The backend must never be destroyed, since tensors outlive
// static objects.
void register_backend(DeviceType type, Backend& backend);

bool has_backend(DeviceType type);

// Raises RuntimeError when none was linked in.
Backend& backend(DeviceType type);

namespace detail {
Device resolve_index(Device device);
}  // namespace detail

// The device as a tensor on it would report it: an absent index becomes the current one.
inline Device resolve_device(Device device) {
  return device == Device(kCPU) ? device : detail::resolve_index(device);
}

}  // namespace opwright
