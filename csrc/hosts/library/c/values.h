// The arguments of a typed C function, as the table's tagged values. A null pointer is None.
#pragma once

#include <bit>
#include <cstring>
#include <vector>

#include "opwright/hosts/library/c/types.h"
#include "opwright/hosts/table.h"

namespace opwright::library::c {

inline OpwrightValue value(const DLTensor* tensor) {
  return {tensor != nullptr ? OPWRIGHT_TENSOR : OPWRIGHT_NONE,
          0,
          {.tensor = reinterpret_cast<const OpwrightTensor*>(tensor)}};
}
inline OpwrightValue value(bool flag) { return {OPWRIGHT_BOOL, 0, {.integer = flag ? 1 : 0}}; }
inline OpwrightValue value(int64_t number) { return {OPWRIGHT_INT, 0, {.integer = number}}; }
inline OpwrightValue value(uint64_t seed) {
  return {OPWRIGHT_UINT, 0, {.integer = static_cast<int64_t>(seed)}};
}
inline OpwrightValue value(double number) { return {OPWRIGHT_FLOAT, 0, {.real = {number, 0}}}; }
inline OpwrightValue value(DLDataType dtype) {
  return {OPWRIGHT_DTYPE, 0, {.dtype = std::bit_cast<OpwrightDtype>(dtype)}};
}
inline OpwrightValue value(DLDevice device) {
  return {OPWRIGHT_DEVICE, 0, {.device = std::bit_cast<OpwrightDevice>(device)}};
}
inline OpwrightValue value(const char* text) {
  if (text == nullptr) return {};
  return {OPWRIGHT_STRING, std::strlen(text), {.text = text}};
}
inline OpwrightValue value(const OpwrightValue& tagged) { return tagged; }

template <class T>
OpwrightValue value(const T* optional) {
  return optional != nullptr ? value(*optional) : OpwrightValue{};
}

// A temporary, which holds the items until the call is over.
class List {
 public:
  template <class T>
  List(const T* items, size_t count, bool is_optional = false)
      : is_none_(items == nullptr && (is_optional || count != 0)), items_(is_none_ ? 0 : count) {
    for (size_t i = 0; i < items_.size(); ++i) items_[i] = value(items[i]);
  }

  operator OpwrightValue() const {
    return {is_none_ ? OPWRIGHT_NONE : OPWRIGHT_LIST, items_.size(), {.items = items_.data()}};
  }

 private:
  bool is_none_;
  std::vector<OpwrightValue> items_;
};

}  // namespace opwright::library::c
