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

// Its copies share its items, even those that are const.
template <class T>
class List {
 public:
  using value_type = T;

  List() = default;
  List(std::initializer_list<T> items) { *items_ = items; }
  explicit List(ArrayRef<T> items) { *items_ = items.vec(); }
  List(const List&) = default;
  List& operator=(const List&) = default;

  auto begin() const { return items_->begin(); }
  auto end() const { return items_->end(); }
  size_t size() const { return items_->size(); }
  bool empty() const { return items_->empty(); }
  decltype(auto) operator[](size_t index) const { return items_->at(index); }
  T get(size_t index) const { return (*this)[index]; }
  std::vector<T> vec() const { return *items_; }

  void set(size_t index, T item) const { (*this)[index] = std::move(item); }
  void reserve(size_t count) const { items_->reserve(count); }
  void push_back(T item) const { items_->push_back(std::move(item)); }
  void emplace_back(auto&&... parts) const { items_->emplace_back(parts...); }

 private:
  std::shared_ptr<std::vector<T>> items_ = std::make_shared<std::vector<T>>();
};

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
