#include "opwright/core/tensor/dims.h"

#include <new>

namespace opwright {

std::string to_string(IntSpan values) {
  std::string text = "(";
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ", ";
    text += std::to_string(values[i]);
  }
  return text + (values.size() == 1 ? ",)" : ")");
}

void Dims::grow(size_t count) {
  if (count <= capacity_) return;
  if (count > INT32_MAX) throw std::bad_alloc();
  auto* grown = new int64_t[2 * count];
  for (size_t i = 0; i < size_; ++i) grown[i] = data_[i];
  if (capacity_ != kInlineCapacity) release();
  data_ = grown;
  capacity_ = static_cast<uint32_t>(2 * count);
}

void Dims::release() noexcept { delete[] data_; }

}  // namespace opwright
