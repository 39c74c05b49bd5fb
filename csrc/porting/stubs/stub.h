// A call of one of PyTorch's functions, from any thread.
#pragma once

#include <initializer_list>
#include <span>

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

// What the function may do to the tensors in an argument.
enum class Effect : uint8_t { Reads, Views, Writes };

// A method of `torch.Tensor`, or a function of `torch`, is called in half the time of the operator
// that it stands for.
enum class Route : uint8_t { Named, Method, Function };

struct Argument {
  template <class T>
    requires std::is_constructible_v<Value, const T&>
  Argument(const T& value, Effect effect = Effect::Reads, const char* keyword = nullptr)
      : value(value), effect(effect), keyword(keyword), is_tensor(std::is_same_v<T, Tensor>) {}
  template <class T>
  Argument(const T& value, const char* keyword) : Argument(value, Effect::Reads, keyword) {}

  Value value;
  Effect effect;
  const char* keyword;
  bool is_tensor;  // even if it is an undefined one, whose value is None
};

// While one of these exists, PyTorch makes each of this thread's views at once, because a tracer or
// autograd's mode matters to it. Otherwise PyTorch is told its strides and offset when it is used.
class WatchedScope {
 public:
  explicit WatchedScope(bool is_watched = true) : was_open_(is_open) { is_open |= is_watched; }
  WatchedScope(const WatchedScope&) = delete;
  WatchedScope& operator=(const WatchedScope&) = delete;
  ~WatchedScope() { is_open = was_open_; }

  static inline thread_local bool is_open = false;

 private:
  bool was_open_;
};

class Stub {
 public:
  // As `pkgutil.resolve_name` reads it: "torch:ops.aten.add.Tensor".
  explicit constexpr Stub(const char* name, Route route = Route::Named)
      : name(name), route(route) {}

  Value operator()(std::initializer_list<Argument> arguments = {}) {
    TORCH_CHECK(call_in_python != nullptr, "the kernel calls ", name,
                ", which needs Python and PyTorch");
    return call_in_python(*this, arguments);
  }

  // Null in a program that has no Python.
  static inline Value (*call_in_python)(Stub&, std::span<const Argument>) = nullptr;

  const char* name;
  Route route;
  // The first call finds these.
  void* function = nullptr;
  void* shortcut = nullptr;  // by its route
};

}  // namespace opwright::aten::internal
