// The instances of a body that `opwright.operator` compiles only when a call first needs them.
#pragma once

#include <atomic>

#include "opwright/core/platform/error.h"

namespace opwright::bodies {

// Python's function that builds and loads an instance. It returns null after writing why it could
// not.
using BuildFunction = const void* (*)(const char* overload, bool is_cuda, int instance,
                                      char* reason, int64_t capacity);
inline std::atomic<BuildFunction> build_function;

template <class Compiled, int Count>
class OnUse {
 public:
  const Compiled& get(const char* overload, bool is_cuda, int instance) {
    const void* found = instances_[instance].load(std::memory_order_acquire);
    if (found == nullptr) {
      std::string reason(1 << 14, '\0');
      found = build_function.load()(overload, is_cuda, instance, reason.data(),
                                    static_cast<int64_t>(reason.size()));
      if (found == nullptr) fail(ErrorKind::Runtime, reason.c_str());
      instances_[instance].store(found, std::memory_order_release);
    }
    return *static_cast<const Compiled*>(found);
  }

 private:
  std::atomic<const void*> instances_[Count];
};

}  // namespace opwright::bodies
