// What the call that a thread is in has been given by its caller.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include "opwright/core/tensor/storage.h"

namespace opwright {

class DeviceGuard;
class ForeignRuntime;
class TensorBase;

namespace detail {

class OutlineReceiver;
class SeedSource;

// Memory for `layout`, which has a shape, a dtype and a device. Nothing leaves it to the backend.
// Called with or without the GIL.
using TensorAllocator = std::optional<Storage> (*)(const TensorBase& layout, size_t nbytes);

struct CallContext {
  Device device;                        // where a kernel's working space goes
  ForeignRuntime* runtime = nullptr;    // the host's streams and device memory
  TensorAllocator allocator = nullptr;  // asked first, so that results are the host's own tensors
  SeedSource* seeds = nullptr;          // for an operator that is given no generator
  OutlineReceiver* outlines = nullptr;  // set by a tracer, whose next call is only inferred
  DeviceGuard* guard = nullptr;         // the innermost
};

inline thread_local CallContext call_context;

// Sets one member of this thread's context for as long as it lives.
template <auto kMember>
class ContextScope {
 public:
  using Value = std::remove_reference_t<decltype(std::declval<CallContext&>().*kMember)>;

  explicit ContextScope(Value value)
      : member_(call_context.*kMember), previous_(std::exchange(member_, value)) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { member_ = previous_; }

  static Value active() { return call_context.*kMember; }

 private:
  Value& member_;  // finding a thread-local is slow in a shared library
  Value previous_;
};

using AllocatorScope = ContextScope<&CallContext::allocator>;
using DefaultSeeds = ContextScope<&CallContext::seeds>;

}  // namespace detail
}  // namespace opwright
