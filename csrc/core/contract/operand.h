// A tensor among a call's arguments, and what messages call it.
#pragma once

#include <optional>
#include <string>

#include "opwright/core/call/dispatch.h"

namespace opwright::contract {

// "x", or "tensors[2]" for an element of a list.
struct Label {
  const char* name = nullptr;
  int64_t index = -1;

  bool operator==(const Label&) const = default;
};

std::string to_string(Label label);

// An absent one passes every check.
struct Operand {
  Operand() = default;
  Operand(const char* name, const TensorBase& tensor, int64_t index = -1)
      : label{name, index}, tensor(tensor.defined() ? &tensor : nullptr) {}
  template <class Tensor>
  Operand(const char* name, const std::optional<Tensor>& tensor)
      : label{name}, tensor(tensor && tensor->defined() ? &*tensor : nullptr) {}

  Label label;
  const TensorBase* tensor = nullptr;
};

template <class Argument>
constexpr bool holds_tensors() {
  if constexpr (requires { typename Argument::value_type; }) {
    return holds_tensors<typename Argument::value_type>();
  } else {
    return std::is_base_of_v<TensorBase, Argument>;
  }
}

// Calls `function` on each tensor that is present in an argument of any tensor type.
template <class Argument, class Function>
void for_each_operand(const char* name, const Argument& argument, const Function& function) {
  if constexpr (std::is_base_of_v<TensorBase, Argument>) {
    if (argument.defined()) function(Operand(name, argument));
  } else if constexpr (requires { argument.has_value(); }) {
    if (argument) for_each_operand(name, *argument, function);
  } else {
    for (int64_t index = 0; const auto& element : argument) {
      for_each_tensor(element,
                      [&](const TensorBase& each) { function(Operand(name, each, index)); });
      ++index;
    }
  }
}

// The element of a list that binds names for all.
template <class List>
Operand first_operand(const char* name, const List& list) {
  Operand first;
  for_each_operand(name, list, [&](const Operand& each) {
    if (first.tensor == nullptr) first = each;
  });
  return first;
}

}  // namespace opwright::contract
