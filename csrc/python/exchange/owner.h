// Memory that a Python object keeps alive.
#pragma once

#include "opwright/core/platform/nested_release.h"
#include "opwright/core/tensor/storage.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// The last tensor may go on any thread, or after the interpreter has.
inline void release_owner(const Memory& memory) {
  const auto drop = [](void* owner) {
    const AcquireGil gil;
    Py_DECREF(static_cast<PyObject*>(owner));
  };
  release_flat(drop, memory.context);
}

// The same, at an address that marks the owner as a PyTorch tensor.
inline void release_torch_tensor(const Memory& memory) { release_owner(memory); }

inline Memory owned_by(PyObject* object, void (*release)(const Memory&) = release_owner) {
  return {.release = release, .context = share(object).release()};
}

// For a block of `nbytes` at the int `address`.
inline Storage storage_owned_by(const Ref& object, const Ref& address, Device device,
                                size_t nbytes) {
  void* data = reinterpret_cast<void*>(to_int64(address.get()));
  Memory memory = owned_by(object.get());
  memory.data = data;
  memory.nbytes = nbytes;
  memory.device = device;
  return Storage(memory);
}

}  // namespace opwright::python
