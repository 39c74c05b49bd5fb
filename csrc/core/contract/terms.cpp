#include "opwright/core/contract/terms.h"

namespace opwright::contract {

std::string to_string(Label label) {
  const char* name = label.name != nullptr ? label.name : "";
  return label.index < 0 ? name : concat(name, "[", label.index, "]");
}

[[gnu::flatten]] bool DtypeVariable::agrees_with(size_t row) const {
  const DtypeVariable* variable = this;
  do {
    if (variable->is_bound() && variable->choices_[row] != variable->bound_) return false;
    const uint32_t* lacking = variable->lacking_;
    if (lacking != nullptr && (lacking[row] & key_set(variable->key_)) != 0) return false;
    variable = variable->next_;
  } while (variable != this);
  return true;
}

[[gnu::flatten]] bool DtypeVariable::has_row_with(ScalarType dtype) const {
  for (size_t row = 0; row < choices_.size(); ++row) {
    if (choices_[row] == dtype && agrees_with(row)) return true;
  }
  return false;
}

std::string DtypeVariable::binding() const {
  return concat(name_, " = ", bound_, ", from ", source_, ".dtype");
}

std::string DtypeVariable::expectation() const {
  if (is_bound()) return binding();
  std::string allowed;
  uint32_t listed = 0;
  for (size_t row = 0; row < choices_.size(); ++row) {
    const uint32_t bit = uint32_t{1} << static_cast<int>(choices_[row]);
    if (!agrees_with(row) || (listed & bit) != 0) continue;
    allowed += concat(listed == 0 ? "" : ", ", choices_[row]);
    listed |= bit;
  }
  std::string text = concat(name_, " in [", allowed, "]");
  const DtypeVariable* restricted = this;
  while (restricted->lacking_ == nullptr && restricted->next_ != this)
    restricted = restricted->next_;
  if (restricted->lacking_ != nullptr) text += concat(" on ", restricted->key_);
  const char* joint = " where ";
  for (const DtypeVariable* other = next_; other != this; other = other->next_) {
    if (other->is_bound()) text += std::exchange(joint, "; ") + other->binding();
  }
  return text;
}

std::string Dtype::expectation() const {
  if (variable != nullptr) return variable->expectation();
  if (!fixed) return "any dtype";
  return argument != nullptr ? concat(*fixed, ", from the argument ", argument) : concat(*fixed);
}

Value stride(Operand operand, Value axis) {
  const TensorBase* tensor = operand.tensor;
  if (tensor == nullptr) return {};
  const Value size = item(tensor->sizes(), axis);
  if (!size.is_integer()) return size;
  return size.integer() > 1 && tensor->numel() > 0 ? item(tensor->strides(), axis) : Value();
}

bool mentions(std::string_view text, std::string_view word) {
  const auto continues = [&](size_t at) {
    const char c = at < text.size() ? text[at] : ' ';
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !continues(at - 1)) && !continues(at + word.size())) return true;
  }
  return false;
}

}  // namespace opwright::contract
