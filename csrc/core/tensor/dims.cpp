#include "opwright/core/tensor/dims.h"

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
  auto* grown = new int64_t[2 * count];
  for (size_t i = 0; i < size_; ++i) grown[i] = data_[i];
  if (data_ != inline_) delete[] data_;
  data_ = grown;
  capacity_ = 2 * count;
}

}  // namespace opwright
