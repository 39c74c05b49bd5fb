// Matches tensors with shapes and dtypes, and binds the names in them.
#include "opwright/core/contract/check.h"

namespace opwright::contract {

bool Check::searches(Choices& choices) {
  if (choices.has_failed()) forget_bindings();
  choices_ = choices.advance() ? &choices : nullptr;
  return choices_ != nullptr;
}

void Check::forget_bindings() {
  for (Name* name = latest_name_; name != nullptr; name = name->earlier_) {
    if (std::exchange(name->source_, {}) != Label()) static_cast<Value&>(*name) = Value();
  }
  for (Run* run = latest_run_; run != nullptr; run = run->earlier_) {
    if (std::exchange(run->source_, {}) != Label()) run->reset();
  }
  for (DtypeVariable* each = latest_variable_; each != nullptr; each = each->earlier_) {
    each->source_ = {};
  }
  first_dtype_.reset();
}

int Check::reject(Operand operand, Alternatives alternatives) {
  if (operand.tensor != nullptr && !give_up()) fail_match(operand, alternatives);
  return -1;
}

void Check::fail_layout(Operand operand) const {
  fail(ErrorKind::Type, op_, "(): ", operand.label, " has layout ", operand.tensor->layout(),
       ", expected ", kStrided);
}

void Check::broadcast(Operand operand, Dtype dtype, Run& leading, Dims& widened) {
  if (!dtype.admits(operand.tensor->dtype())) fail_match(operand, {{dtype, {}, ""}});
  accept_dtype(operand, dtype);
  const IntSpan sizes = operand.tensor->sizes();
  if (!leading) {
    leading.emplace(sizes);
    leading.source_ = operand.label;
  } else if (sizes != IntSpan(*leading)) {
    try {
      widened = broadcast_sizes(*leading, sizes);
    } catch (const Error&) {
      fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", sizes,
           ", which does not broadcast with ", IntSpan(*leading), ", from ", leading.source_);
    }
    leading.emplace(widened);
    leading.source_ = {"broadcasting the inputs"};
  }
}

void Check::solve(Name& name, Operand operand, Value axis, Value scale, Value offset,
                  const char* text) {
  if (!can_bind(name, operand)) return;
  const int64_t size = operand.tensor->size(axis.integer());
  const Value rest = size - offset;
  if (rest.is_absent() || scale.is_absent()) return;
  // With a scale of zero every value fits or none does.
  const Value solution = scale && floor_div(rest, scale);
  const Value fits = solution * scale == rest && solution >= 0;
  if (fits.is_number() && fits.is_true()) return assign(name, solution.integer(), operand, axis);
  if (give_up()) return;
  check_computed(fits, text);
  fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", operand.tensor->sizes(),
       ", expected ", text, where(text, operand.label), ", but no whole ", name.name_, " gives ",
       size);
}

void Check::fail_match(Operand operand, Alternatives alternatives) const {
  const TensorBase& tensor = *operand.tensor;
  std::string dtypes;
  std::string shapes;
  for (const Alternative& shape : alternatives) {
    if (!shape.dtype.admits(tensor.dtype())) {
      const std::string text = shape.dtype.expectation();
      if (!mentions(dtypes, text)) dtypes += concat(dtypes.empty() ? "" : " or ", text);
      continue;
    }
    for (const Dimension& each : shape.dimensions) {
      check_computed(each.size, shape.text);
      if (each.anchor == nullptr || Anchored(each, *each.anchor).axis(tensor.dim()) >= 0) continue;
      fail(ErrorKind::Index, op_, "(): ", each.anchor->name_, " = ", each.anchor->integer(),
           " is out of range for ", operand.label, ", which has shape ", tensor.sizes());
    }
    shapes += concat(shapes.empty() ? "" : " or ", shape.text);
  }
  if (shapes.empty()) {
    fail(ErrorKind::Type, op_, "(): ", operand.label, " has dtype ", tensor.dtype(), ", expected ",
         dtypes);
  }
  fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", tensor.sizes(), ", expected ",
       shapes, where(shapes, operand.label));
}

}  // namespace opwright::contract
