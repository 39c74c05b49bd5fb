// What a kind of device must provide. A backend is linked into the extension that uses it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/device/device.h"
#include "opwright/core/tensor/storage.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// The backend's own handles, such as a `cudaStream_t` and a `cudaEvent_t`.
using StreamHandle = void*;
using EventHandle = void*;

// Whatever a backend needs to make a thread's current device what it was.
using SavedDevice = intptr_t;

// A queue of work on one device. The null handle is that device's default stream.
struct Stream {
  Device device;
  StreamHandle handle = nullptr;

  bool operator==(const Stream&) const = default;
};

// Only `allocate` and `copy` are required: the defaults describe one device that does its work at
// once. Any thread may call any function, with any device current.
class Backend {
 public:
  virtual ~Backend() = default;

  // The current device is each thread's own. Where none can be used, these raise and say why.
  virtual int device_count() { return 1; }
  virtual int current_device() { return 0; }
  virtual void set_device(int /*index*/) {}

  // For `DeviceGuard`, which must leave no trace. The defaults go by the two above.
  virtual SavedDevice save_device() { return current_device(); }
  virtual void enter_device(int index);
  virtual void restore_device(SavedDevice saved) { enter_device(static_cast<int>(saved)); }

  // Whether a tensor on this device may have any strides, or only those of a memory format.
  virtual bool supports_strides() const { return true; }

  // Memory that is ready for work on the device's current stream.
  virtual Storage allocate(Device device, size_t nbytes) = 0;
  virtual size_t memory_allocated(Device /*device*/) { return 0; }
  virtual void empty_cache() {}

  // Tells the allocator that `memory` may be in use on `stream` at the time it is released.
  virtual void lend(const Memory& /*memory*/, Stream /*stream*/) {}

  // Holds a tensor over borrowed memory until `stream` has done the work that it has now.
  virtual void keep_alive(const TensorBase& /*tensor*/, Stream /*stream*/) {}

  // Host memory that the device can copy in the background.
  virtual Storage allocate_pinned(size_t nbytes);
  virtual bool is_pinned(const Memory& /*memory*/) { return false; }

  // Copies `src.nbytes()` bytes between two dense tensors, each on the CPU or on one of this
  // backend's devices. A backend that returns early keeps both alive until the copy is over.
  virtual void copy(const TensorBase& dst, const TensorBase& src, bool non_blocking) = 0;

  // Clears the bytes of a dense tensor, in the current stream's order.
  virtual void zero(const TensorBase& tensor);

  // The current stream is each thread's own, for each device.
  virtual Stream current_stream(Device device) { return {device}; }
  virtual void set_current_stream(Stream /*stream*/) {}
  virtual Stream create_stream(Device device) { return {device}; }
  virtual void destroy_stream(Stream /*stream*/) noexcept {}
  virtual bool is_idle(Stream /*stream*/) { return true; }
  // Whether work for `stream` is being recorded in a graph, rather than run.
  virtual bool is_capturing(Stream /*stream*/) { return false; }
  virtual void synchronize(Stream /*stream*/) {}
  virtual void synchronize_device(Device /*device*/) {}

  // Orders what is queued on `waiter` from now on after what `awaited` holds now, with an event.
  virtual void wait_stream(Stream waiter, Stream awaited);

  // Use these through `Event`, in stream.h.
  virtual EventHandle record_event(Stream /*stream*/, bool /*timed*/) { return nullptr; }
  virtual void destroy_event(EventHandle /*event*/) noexcept {}
  virtual void wait_event(Stream /*stream*/, EventHandle /*event*/) {}
  virtual bool is_reached(EventHandle /*event*/) { return true; }
  virtual void synchronize_event(EventHandle /*event*/) {}
  virtual double elapsed_milliseconds(EventHandle /*start*/, EventHandle /*end*/) { return 0; }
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
