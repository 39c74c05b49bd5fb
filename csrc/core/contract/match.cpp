// Matches tensors with shapes and dtypes, and binds the names in them.
#include "opwright/core/contract/check.h"

namespace opwright::contract {
namespace {

// The axis that `e @ dim` stands at, or -1 if the tensor has no such.
int64_t anchored_axis(const Dimension& dimension, int64_t rank) {
  const int64_t axis = dimension.anchor->integer();
  return axis < -rank || axis >= rank ? -1 : (axis + rank) % rank;
}

// The axis at which a run must end, for what follows it to reach the next anchor or the end.
int64_t end_of_run(std::span<const Dimension> following, int64_t rank) {
  int64_t taken = 0;
  for (const Dimension& each : following) {
    if (each.anchor != nullptr) return anchored_axis(each, rank) - taken;
    taken += each.run != nullptr ? len(*each.run).integer() : 1;
  }
  return rank - taken;
}

}  // namespace

bool Check::searches() {
  if (choices_.has_failed()) forget_bindings();
  return choices_.advance();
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

int Check::choose(Operand operand, Forms forms) {
  if (operand.tensor == nullptr || choices_.has_failed()) return -1;
  for (size_t form = choices_.first_untried(); form < forms.size(); ++form) {
    if (!takes(operand, forms.begin()[form])) continue;
    choices_.take(form);
    return static_cast<int>(form);
  }
  if (!choices_.give_up()) fail_match(operand, forms);
  return -1;
}

void Check::match(const Operand& operand, Forms forms, int chosen) {
  if (operand.tensor == nullptr || choices_.has_failed()) return;
  for (const Form& form : forms) {
    if ((chosen < 0 || &form == forms.begin() + chosen) && takes(operand, form)) return;
  }
  if (!choices_.give_up()) fail_match(operand, forms);
}

[[gnu::flatten]] bool Check::takes(const Operand& operand, const Form& form) {
  if (!form.dtype.admits(operand.tensor->dtype())) return false;
  const bool fits = has_sizes(operand.tensor->sizes(), form.dimensions);
  for (const Dimension& each : form.dimensions) {
    if (each.run == nullptr || each.run->is_argument_ || each.run->source_ != Label()) continue;
    if (fits) {
      each.run->source_ = operand.label;
    } else {
      each.run->reset();
    }
  }
  if (!fits) return false;
  accept_dtype(operand, form.dtype);
  choices_.count_step();
  return true;
}

// Gives sizes to the runs that have none, which `takes` then keeps or undoes.
bool Check::has_sizes(IntSpan sizes, Dimensions dimensions) {
  const auto rank = static_cast<int64_t>(sizes.size());
  int64_t axis = 0;
  for (const Dimension& dimension : dimensions) {
    if (dimension.anchor != nullptr && anchored_axis(dimension, rank) != axis) return false;
    Run* run = dimension.run;
    if (run == nullptr) {
      if (axis == rank) return false;
      const Value size = dimension.size;
      const int64_t actual = sizes[axis++];
      if (!size.is_absent() && !(size.is_integer() && size.integer() == actual)) return false;
      continue;
    }
    const int64_t end = run->has_value() ? axis + len(*run).integer()
                                         : end_of_run({&dimension + 1, dimensions.end()}, rank);
    if (end < axis || end > rank) return false;
    const IntSpan actual = sizes.subspan(axis, end - axis);
    if (run->has_value() && actual != IntSpan(**run)) return false;
    if (!run->is_argument_) run->emplace(actual);
    axis = end;
  }
  return axis == rank;
}

void Check::accept_dtype(const Operand& operand, const Dtype& dtype) {
  const TensorBase& tensor = *operand.tensor;
  if (tensor.is_sparse()) {
    fail(ErrorKind::Type, op_, "(): ", operand.label, " has layout ", tensor.layout(),
         ", expected ", kStrided);
  }
  if (dtype.variable != nullptr) dtype.variable->bind(tensor.dtype(), operand.label);
  if (!first_dtype_) first_dtype_ = tensor.dtype();
}

void Check::broadcast(Operand operand, Dtype dtype, Run& leading) {
  if (!dtype.admits(operand.tensor->dtype())) fail_match(operand, {{dtype, {}, ""}});
  accept_dtype(operand, dtype);
  const IntSpan sizes = operand.tensor->sizes();
  if (!leading) {
    leading.emplace(sizes);
    leading.source_ = operand.label;
  } else if (sizes != IntSpan(*leading)) {
    try {
      broadcast_ = broadcast_sizes(*leading, sizes);
    } catch (const Error&) {
      fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", sizes,
           ", which does not broadcast with ", IntSpan(*leading), ", from ", leading.source_);
    }
    leading.emplace(broadcast_);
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
  if (choices_.give_up()) return;
  check_computed(fits, text);
  fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", operand.tensor->sizes(),
       ", expected ", text, where(text, operand.label), ", but no whole ", name.name_, " gives ",
       size);
}

void Check::fail_match(Operand operand, Forms forms) const {
  const TensorBase& tensor = *operand.tensor;
  std::string dtypes;
  std::string shapes;
  for (const Form& form : forms) {
    if (!form.dtype.admits(tensor.dtype())) {
      const std::string text = form.dtype.expectation();
      if (!mentions(dtypes, text)) dtypes += concat(dtypes.empty() ? "" : " or ", text);
      continue;
    }
    for (const Dimension& each : form.dimensions) {
      check_computed(each.size, form.text);
      if (each.anchor == nullptr || anchored_axis(each, tensor.dim()) >= 0) continue;
      fail(ErrorKind::Index, op_, "(): ", each.anchor->name_, " = ", each.anchor->integer(),
           " is out of range for ", operand.label, ", which has shape ", tensor.sizes());
    }
    shapes += concat(shapes.empty() ? "" : " or ", form.text);
  }
  if (shapes.empty()) {
    fail(ErrorKind::Type, op_, "(): ", operand.label, " has dtype ", tensor.dtype(), ", expected ",
         dtypes);
  }
  fail(ErrorKind::Value, op_, "(): ", operand.label, " has shape ", tensor.sizes(), ", expected ",
       shapes, where(shapes, operand.label));
}

}  // namespace opwright::contract
