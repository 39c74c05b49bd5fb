// A call of one of PyTorch's functions, from any thread.
#pragma once

#include <initializer_list>
#include <span>

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

// What the function may do to the tensors in an argument.
enum class Effect : uint8_t { Reads, Views, Writes, Reshapes };

struct Argument {
  template <class T>
    requires std::is_constructible_v<Value, const T&>
  Argument(const T& value, Effect effect = Effect::Reads, const char* keyword = nullptr)
      : value(value), effect(effect), keyword(keyword) {}
  template <class T>
  Argument(const T& value, const char* keyword) : Argument(value, Effect::Reads, keyword) {}

  Value value;
  Effect effect;
  const char* keyword;
};

// Whether a tracer must see each view of the tensor as the call that made it. Otherwise PyTorch is
// told only the strides and offset, which hold for no other input.
bool is_traced(const TensorBase& tensor);

class Stub {
 public:
  // As `pkgutil.resolve_name` reads it: "torch:ops.aten.add.Tensor".
  explicit constexpr Stub(const char* name) : name(name) {}

  Value operator()(std::initializer_list<Argument> arguments = {}) {
    TORCH_CHECK(call_in_python != nullptr, "the kernel calls ", name,
                ", which needs Python and PyTorch");
    return call_in_python(*this, arguments);
  }

  // Null in a program that has no Python.
  static inline Value (*call_in_python)(Stub&, std::span<const Argument>) = nullptr;

  const char* name;
  void* function = nullptr;  // found by the first call
};

}  // namespace opwright::aten::internal
