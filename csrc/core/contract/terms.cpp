#include "opwright/core/contract/terms.h"

namespace opwright::contract {

bool DtypeVariable::agrees_with(size_t row) const {
  const DtypeVariable* variable = this;
  do {
    if (variable->source_ != nullptr && variable->choices_[row] != variable->bound_) return false;
    variable = variable->next_;
  } while (variable != this);
  return true;
}

size_t DtypeVariable::row() const {
  size_t row = 0;
  while (!agrees_with(row)) ++row;
  return row;
}

bool DtypeVariable::admits(ScalarType dtype) const {
  if (source_ != nullptr) return dtype == bound_;
  for (size_t row = 0; row < choices_.size(); ++row) {
    if (choices_[row] == dtype && agrees_with(row)) return true;
  }
  return false;
}

void DtypeVariable::bind(ScalarType dtype, const char* source) {
  if (source_ != nullptr) return;
  source_ = source;
  bound_ = dtype;
}

std::string DtypeVariable::binding() const {
  return concat(name_, " = ", bound_, ", from ", source_, ".dtype");
}

std::string DtypeVariable::expectation() const {
  if (source_ != nullptr) return binding();
  std::string allowed;
  uint32_t listed = 0;
  for (size_t row = 0; row < choices_.size(); ++row) {
    const uint32_t bit = uint32_t{1} << static_cast<int>(choices_[row]);
    if (!agrees_with(row) || (listed & bit) != 0) continue;
    allowed += concat(listed == 0 ? "" : ", ", choices_[row]);
    listed |= bit;
  }
  std::string text = concat(name_, " in [", allowed, "]");
  const char* joint = " where ";
  for (const DtypeVariable* other = next_; other != this; other = other->next_) {
    if (other->source_ != nullptr) text += std::exchange(joint, "; ") + other->binding();
  }
  return text;
}

std::string Dtype::expectation() const {
  if (variable != nullptr) return variable->expectation();
  if (!fixed) return "any dtype";
  return argument != nullptr ? concat(*fixed, ", from the argument ", argument) : concat(*fixed);
}

}  // namespace opwright::contract
