// Checks modifiers and requirements, and says what is known of the names in a message.
#include "opwright/core/contract/check.h"

namespace opwright::contract {

bool Check::is_channels_last(const TensorBase& tensor) {
  return tensor.is_contiguous(tensor.dim() == 4 ? MemoryFormat::ChannelsLast
                                                : MemoryFormat::ChannelsLast3d);
}

bool Check::has_strides(const TensorBase& tensor, const Demands& demands) const {
  int64_t axis = -static_cast<int64_t>(demands.strides.size());
  for (const Dimension& wanted : demands.strides) {
    const Value agrees = wanted.size == stride({"", tensor}, axis++);
    check_computed(agrees, demands.strides_text);
    if (agrees.is_number() && !agrees.is_true()) return false;
  }
  return true;
}

void Check::refuse(Operand operand, const Demands& demands) const {
  const TensorBase& tensor = *operand.tensor;
  const std::string subject = concat(op_, "(): ", operand.label);
  OPWRIGHT_CHECK(
      meets(tensor, {.contiguous = demands.contiguous, .channels_last = demands.channels_last}),
      subject, " has shape ", tensor.sizes(), " and strides ", tensor.strides(),
      ", expected it to be ", demands.contiguous ? "contiguous" : "channels_last");
  OPWRIGHT_CHECK(has_strides(tensor, demands), subject, " has strides ", tensor.strides(),
                 ", expected ", demands.strides_text, where(demands.strides_text));
  fail(ErrorKind::Value, subject, " starts ", address_of(tensor) % demands.alignment,
       " bytes past a multiple of ", demands.alignment, ", expected it aligned to ",
       demands.alignment, " bytes");
}

void Check::on_host(Operand operand) const {
  if (operand.tensor == nullptr || operand.tensor->is_cpu()) return;
  fail(ErrorKind::Runtime, op_, "(): ", operand.label, " is on ", operand.tensor->device(),
       ", expected cpu: this argument stays on the host");
}

void Check::require(Value condition, const char* text) const {
  if (condition.is_absent()) return;
  check_computed(condition, text);
  OPWRIGHT_CHECK(condition.is_true(), op_, "(): requires ", text, ", which is false", where(text));
}

int64_t Check::measure(Value size, const char* text) const {
  check_computed(size, text);
  OPWRIGHT_CHECK(!size.is_absent(), op_, "(): ", text,
                 " has no value, because what would give it one is empty or None");
  return size.integer();
}

size_t Check::specialize(Value size, std::initializer_list<int64_t> values,
                         const char* text) const {
  const int64_t value = measure(size, text);
  size_t position = 0;
  while (position < values.size() && values.begin()[position] != value) ++position;
  require(position < values.size(), text);
  return position;
}

std::string Check::where(std::string_view text, Label subject) const {
  std::string facts;
  for (const Name* name = latest_name_; name != nullptr; name = name->earlier_) {
    if (name->is_absent() || !mentions(text, name->name_)) continue;
    std::string fact = concat("; ", name->name_, " = ", Value(*name));
    if (name->source_ != Label()) {
      fact += concat(", from ", name->source_, ".shape[", name->axis_, "]");
    }
    facts.insert(0, fact);
  }
  for (const Run* run = latest_run_; run != nullptr; run = run->earlier_) {
    if (!run->has_value() || !mentions(text, run->name_)) continue;
    const std::string fact = concat("; ", run->name_, " = ", IntSpan(**run));
    if (run->is_argument_) {
      facts += fact;
    } else if (to_string(run->source_) != to_string(subject)) {
      facts.insert(0, concat(fact, ", from ", run->source_));
    }
  }
  return facts.empty() ? facts : " where" + facts.substr(1);
}

void Check::check_computed(Value value, const char* text) const {
  if (value.is_number() || value.is_absent()) return;
  fail(ErrorKind::Value, op_, "(): ", text, " ", value.fault(), where(text));
}

}  // namespace opwright::contract
