// The last step of an entry point, which a host whose shapes never change can keep and repeat.
#pragma once

#include <atomic>
#include <utility>

#include "opwright/core/call/dispatch.h"

namespace opwright::detail {

// A kernel, with arguments that have passed their checks.
struct Launch {
  virtual ~Launch() = default;
  virtual void run() const = 0;
};

// While one exists, it is offered the next launch on this thread.
class LaunchRecorder {
 public:
  LaunchRecorder(const LaunchRecorder&) = delete;
  LaunchRecorder& operator=(const LaunchRecorder&) = delete;

  // Thread-local storage is slow in a shared library, and every call asks.
  static bool may_be_waiting() { return count_.load(std::memory_order_relaxed) != 0; }

  // Takes ownership of `launch`. `arguments` has a null for each one that is not a tensor.
  static void offer(Launch* launch, std::initializer_list<const TensorBase*> arguments);

 protected:
  LaunchRecorder();
  ~LaunchRecorder();

  virtual void keep(Launch* launch, std::initializer_list<const TensorBase*> arguments) = 0;

 private:
  static inline std::atomic<int> count_{0};  // on all threads
};

template <class Argument>
const TensorBase* as_tensor(const Argument& argument) {
  if constexpr (std::is_base_of_v<TensorBase, Argument>) {
    return &argument;
  } else if constexpr (requires { argument.has_value(); }) {
    return argument ? as_tensor(*argument) : nullptr;
  } else {
    return nullptr;
  }
}

template <class Kernel, class... Arguments>
[[gnu::cold, gnu::noinline]] void offer_launch(Kernel* kernel, const Arguments&... arguments) {
  const auto call = [=] { kernel(arguments...); };
  struct Bound final : Launch {
    explicit Bound(const decltype(call)& call) : bound(call) {}
    void run() const override { bound(); }
    decltype(call) bound;
  };
  LaunchRecorder::offer(new Bound(call), {as_tensor(arguments)...});
}

// For a call in which nothing depends on an address, and no argument points into the caller's.
template <class Kernel, class... Arguments>
void launch_repeatable(Kernel* kernel, const Arguments&... arguments) {
  if (LaunchRecorder::may_be_waiting()) offer_launch(kernel, arguments...);
  kernel(arguments...);
}

}  // namespace opwright::detail
