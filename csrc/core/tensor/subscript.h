// One of the comma-separated items between an indexing expression's brackets.
#pragma once

#include <cstdint>
#include <optional>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

struct Subscript {
  // Lists and Python's bools arrive as tensors.
  enum class Kind : uint8_t { Integer, Slice, NewAxis, Ellipsis, Tensor };

  Kind kind;
  int64_t integer = 0;
  std::optional<int64_t> start{};
  std::optional<int64_t> stop{};
  int64_t step = 1;
  TensorBase tensor{};
};

}  // namespace opwright
