// The types that only stubs and bindings take.
#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "opwright/toolkit/aten/array_ref.h"

namespace opwright::aten {

using std::string_view;

template <class T>
using List = std::vector<T>;

// Unlike a plain optional, it can be written `{0, 2}` or `1` in a call.
template <class T>
struct OptionalArrayRef : std::optional<ArrayRef<T>> {
  using Base = std::optional<ArrayRef<T>>;

  OptionalArrayRef() = default;
  OptionalArrayRef(std::nullopt_t) {}
  OptionalArrayRef(Base values) : Base(values) {}
  OptionalArrayRef(ArrayRef<T> values) : Base(values) {}
  OptionalArrayRef(const T& value) : Base(ArrayRef<T>(value)) {}
  OptionalArrayRef(const std::initializer_list<T>& values) : Base(ArrayRef<T>(values)) {}
  OptionalArrayRef(const std::vector<T>& values) : Base(ArrayRef<T>(values)) {}
  OptionalArrayRef(const std::optional<std::vector<T>>& values) : Base(values) {}
};
using OptionalIntArrayRef = OptionalArrayRef<int64_t>;

// A `torch.Generator`, which a kernel can only hand on.
struct Generator {
  bool defined() const { return object != nullptr; }

  std::shared_ptr<void> object;
};

namespace indexing {
class TensorIndex;
}  // namespace indexing

}  // namespace opwright::aten
