#include "opwright/core/contract/check.h"

#include "opwright/core/device/backend.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/overlap.h"

namespace opwright::contract {
namespace {

bool is_identifier_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    const bool starts = at == 0 || !is_identifier_character(text[at - 1]);
    if (starts && (end == text.size() || !is_identifier_character(text[end]))) return true;
  }
  return false;
}

bool is_same_view(const TensorBase& a, const TensorBase& b) {
  if (a.data_ptr() != b.data_ptr() || a.element_size() != b.element_size()) return false;
  if (a.sizes() != b.sizes()) return false;
  for (int64_t d = 0; d < a.dim(); ++d) {
    if (a.size(d) > 1 && a.stride(d) != b.stride(d)) return false;
  }
  return true;
}

}  // namespace

int Check::match(Operand operand, Forms forms) {
  if (operand.tensor == nullptr) return -1;
  for (const Form& form : forms) {
    IntSpan leading;
    if (!form.dtype.admits(operand.tensor->dtype()) || !has_shape(operand, form, leading)) continue;
    accept_dtype(operand, form.dtype);
    if (leading.data() != nullptr) {
      leading_.assign(leading);
      leading_source_ = operand.name;
    }
    return static_cast<int>(&form - forms.begin());
  }
  fail_match(operand, forms);
}

// Sets `leading` if the form has `...` and no tensor has bound that yet.
bool Check::has_shape(Operand operand, const Form& form, IntSpan& leading) const {
  const IntSpan sizes = operand.tensor->sizes();
  const size_t items = form.dimensions.size();
  size_t axis = 0;
  for (const Dimension& dimension : form.dimensions) {
    if (!dimension.is_run) {
      if (axis == sizes.size()) return false;
      const int64_t size = sizes[axis++];
      if (dimension.size.is_absent()) continue;
      if (!dimension.size.is_integer() || dimension.size.integer() != size) return false;
      continue;
    }
    if (sizes.size() + 1 < items) return false;
    const IntSpan run = sizes.subspan(axis, sizes.size() + 1 - items);
    axis += run.size();
    if (dimension.unpack != nullptr) {
      if (run != IntSpan(dimension.unpack->sizes.value_or(run))) return false;
    } else if (leading_source_ == nullptr) {
      leading = run;
    } else if (run != IntSpan(leading_)) {
      return false;
    }
  }
  return axis == sizes.size();
}

void Check::accept_dtype(Operand operand, Dtype dtype) {
  const TensorBase& tensor = *operand.tensor;
  if (tensor.is_sparse()) {
    fail(ErrorKind::Type, op_, "(): ", operand.name, " has layout ", tensor.layout(), ", expected ",
         kStrided);
  }
  if (dtype.variable != nullptr) dtype.variable->bind(tensor.dtype(), operand.name);
  if (!first_dtype_) first_dtype_ = tensor.dtype();
}

void Check::broadcast(Operand operand, Dtype dtype) {
  if (!dtype.admits(operand.tensor->dtype())) fail_match(operand, {{dtype, {}, ""}});
  accept_dtype(operand, dtype);
  const IntSpan sizes = operand.tensor->sizes();
  if (leading_source_ == nullptr) {
    leading_.assign(sizes);
    leading_source_ = operand.name;
  } else if (sizes != IntSpan(leading_)) {
    try {
      leading_ = broadcast_sizes(leading_, sizes);
    } catch (const Error&) {
      fail(ErrorKind::Value, op_, "(): ", operand.name, " has shape ", sizes,
           ", which does not broadcast with ", IntSpan(leading_), ", from ", leading_source_);
    }
    leading_source_ = "broadcasting the inputs";
  }
}

void Check::solve(Name& name, Operand operand, int64_t axis, Value scale, Value offset,
                  const char* text) const {
  if (operand.tensor == nullptr || !name.is_absent()) return;
  const Value rest = operand.tensor->size(axis) - offset;
  // With a scale of zero every value fits or none does.
  const Value solution = scale && floor_div(rest, scale);
  const Value fits = solution * scale == rest && solution >= 0;
  if (rest.is_absent() || scale.is_absent()) return;
  check_computed(fits, text);
  OPWRIGHT_CHECK(fits.is_true(), op_, "(): ", operand.name, " has shape ", operand.tensor->sizes(),
                 ", expected ", text, where(text, operand.name), ", but no whole ", name.name_,
                 " gives ", operand.tensor->size(axis));
  assign(name, solution.integer(), operand, axis);
}

void Check::strides(Operand operand, Dimensions last, const char* text) const {
  if (operand.tensor == nullptr || operand.tensor->numel() == 0) return;
  const TensorBase& tensor = *operand.tensor;
  int64_t axis = tensor.dim() - static_cast<int64_t>(last.size());
  for (const Dimension& stride : last) {
    // The stride of a single element is never used, and frameworks set it as they please.
    if (axis >= 0 && tensor.size(axis) > 1 && !stride.size.is_absent()) {
      check_computed(stride.size, text);
      OPWRIGHT_CHECK((stride.size == tensor.stride(axis)).is_true(), op_, "(): ", operand.name,
                     " has strides ", tensor.strides(), ", expected ", text, where(text));
    }
    ++axis;
  }
}

void Check::aligned(Operand operand, int64_t bytes) const {
  if (operand.tensor == nullptr || operand.tensor->numel() == 0) return;
  const uintptr_t excess = reinterpret_cast<uintptr_t>(operand.tensor->data_ptr()) % bytes;
  OPWRIGHT_CHECK(excess == 0, op_, "(): ", operand.name, " starts ", excess,
                 " bytes past a multiple of ", bytes, ", expected it aligned to ", bytes, " bytes");
}

void Check::on_host(Operand operand) const {
  if (operand.tensor == nullptr || operand.tensor->is_cpu()) return;
  fail(ErrorKind::Runtime, op_, "(): ", operand.name, " is on ", operand.tensor->device(),
       ", expected cpu: this argument stays on the host");
}

void Check::require(Value condition, const char* text) const {
  if (condition.is_absent()) return;
  check_computed(condition, text);
  OPWRIGHT_CHECK(condition.is_true(), op_, "(): requires ", text, ", which is false", where(text));
}

void Check::distinct(Operand output) const {
  OPWRIGHT_CHECK(!repeats_elements(*output.tensor), op_, "(): ", output.name, " has strides ",
                 output.tensor->strides(), ", which put several elements in one place");
}

void Check::disjoint(Operand output, Operand other, Aliasing aliasing) const {
  if (!may_overlap(*output.tensor, *other.tensor)) return;
  if (aliasing == Aliasing::InPlace && is_same_view(*output.tensor, *other.tensor)) return;
  fail(ErrorKind::Value, op_, "(): ", output.name, " overlaps ", other.name,
       " in memory, so the kernel could overwrite what it has yet to read");
}

TensorBase Check::allocate(const char* name, const Form& form, Device device) const {
  Dims sizes;
  const auto append = [&](Value size) {
    check_computed(size, form.text);
    OPWRIGHT_CHECK(size.is_integer() && size.integer() >= 0, op_, "(): ", name,
                   " would have a size of ", size, size.is_absent() ? "" : ", which is negative,",
                   " in ", form.text, where(form.text, name, form.dimensions));
    sizes.push_back(size.integer());
  };
  for (const Dimension& dimension : form.dimensions) {
    if (!dimension.is_run) {
      append(dimension.size);
      continue;
    }
    const Unpack* unpack = dimension.unpack;
    const IntSpan run = unpack != nullptr ? unpack->sizes.value_or(IntSpan()) : IntSpan(leading_);
    for (const int64_t size : run) append(size);
  }
  const Dtype& dtype = form.dtype;
  const ScalarType type = dtype.variable != nullptr
                              ? dtype.variable->value()
                              : dtype.fixed.value_or(first_dtype_.value_or(kFloat32));
  return allocate_tensor(sizes, type, device);
}

void Check::zero(const TensorBase& result) { backend(result.device().type()).zero(result); }

std::string Check::where(std::string_view text, std::string_view subject,
                         Dimensions dimensions) const {
  std::string facts;
  for (const Name* name = latest_name_; name != nullptr; name = name->earlier_) {
    if (name->is_absent() || !mentions(text, name->name_)) continue;
    std::string fact = concat("; ", name->name_, " = ", Value(*name));
    if (name->source_ != nullptr) {
      fact += concat(", from ", name->source_, ".shape[", name->axis_, "]");
    }
    facts.insert(0, fact);
  }
  if (leading_source_ != nullptr && leading_source_ != subject &&
      text.find("...") != std::string_view::npos) {
    facts.insert(0, concat("; ... = ", IntSpan(leading_), ", from ", leading_source_));
  }
  for (const Dimension& dimension : dimensions) {
    const Unpack* unpack = dimension.unpack;
    if (unpack == nullptr || !unpack->sizes) continue;
    facts += concat("; ", unpack->name, " = ", IntSpan(*unpack->sizes));
  }
  return facts.empty() ? facts : " where" + facts.substr(1);
}

void Check::check_computed(Value value, const char* text) const {
  if (value.is_number() || value.is_absent()) return;
  const bool overflows = value.state() == Value::State::Overflow;
  fail(ErrorKind::Value, op_, "(): ", text, overflows ? " overflows int64" : " divides by zero",
       where(text));
}

void Check::fail_match(Operand operand, Forms forms) const {
  const TensorBase& tensor = *operand.tensor;
  std::string dtypes;
  std::string shapes;
  Dimensions dimensions;
  for (const Form& form : forms) {
    if (form.dtype.admits(tensor.dtype())) {
      for (const Dimension& each : form.dimensions) check_computed(each.size, form.text);
      shapes += concat(shapes.empty() ? "" : " or ", form.text);
      dimensions = form.dimensions;
    } else if (const std::string text = form.dtype.expectation(); !mentions(dtypes, text)) {
      dtypes += concat(dtypes.empty() ? "" : " or ", text);
    }
  }
  if (shapes.empty()) {
    fail(ErrorKind::Type, op_, "(): ", operand.name, " has dtype ", tensor.dtype(), ", expected ",
         dtypes);
  }
  fail(ErrorKind::Value, op_, "(): ", operand.name, " has shape ", tensor.sizes(), ", expected ",
       shapes, where(shapes, operand.name, dimensions));
}

void Check::fail_strided(Operand operand) const {
  fail(ErrorKind::Value, op_, "(): ", operand.name, " has shape ", operand.tensor->sizes(),
       " and strides ", operand.tensor->strides(), ", expected it to be contiguous");
}

}  // namespace opwright::contract
