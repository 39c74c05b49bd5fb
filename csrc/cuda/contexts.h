// A thread's current device, kept as the driver's current context.
//
// Selecting a device through the runtime makes it a context, which takes hundreds of megabytes, and
// so does almost any call on a thread that has none. A thread that has none therefore gets none
// back.
#pragma once

#include <optional>

#include "opwright/core/device_guard.h"

namespace opwright::cuda::detail {

// Null if the thread has none.
void* current_context();
void set_current_context(void* context);

// Device 0 if the thread has no context.
int current_device();
void set_device(int index);

// Whether anyone in the process has used the device. Asking makes no context.
bool has_context(int index);

// For a call that needs a context and does not care which: lends the thread one that exists.
class AnyContext {
 public:
  AnyContext();

 private:
  OptionalDeviceGuard guard_;
};

}  // namespace opwright::cuda::detail
