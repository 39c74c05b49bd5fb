// Borrowed lists.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "opwright/toolkit/aten/errors.h"

namespace opwright::aten {

using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;

template <class T>
class ArrayRef : public std::span<const T> {
  using Span = std::span<const T>;

 public:
  using Span::Span;
  constexpr ArrayRef() = default;
  constexpr ArrayRef(Span values) : Span(values) {}
  constexpr ArrayRef(const T& value) : Span(&value, 1) {}
  constexpr ArrayRef(const std::initializer_list<T>& values)
      : Span(values.begin(), values.size()) {}

  auto cbegin() const { return this->begin(); }
  auto cend() const { return this->end(); }
  std::vector<T> vec() const { return {this->begin(), this->end()}; }
  bool equals(ArrayRef other) const { return std::ranges::equal(*this, other); }

  const T& at(size_t index) const {
    TORCH_CHECK(index < this->size(), "index ", index, " is outside a list of ", this->size());
    return (*this)[index];
  }

  ArrayRef slice(size_t start, size_t count) const {
    TORCH_CHECK(start <= this->size() && count <= this->size() - start, count, " items from ",
                start, " do not fit a list of ", this->size());
    return this->subspan(start, count);
  }
  ArrayRef slice(size_t start) const {
    return slice(start, this->size() - std::min(start, this->size()));
  }

  friend bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }

  friend std::ostream& operator<<(std::ostream& text, ArrayRef values) {
    text << '[';
    for (size_t i = 0; i < values.size(); ++i) text << (i > 0 ? ", " : "") << values[i];
    return text << ']';
  }
};

using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;

}  // namespace opwright::aten
