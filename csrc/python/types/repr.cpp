#include "opwright/python/types/repr.h"

#include <cmath>

#include "opwright/core/platform/float_text.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/elements.h"

namespace opwright::python {
namespace {

constexpr int64_t kMostShownInFull = 1000;
constexpr int64_t kEdge = 3;  // elements shown at each end of a longer dimension
constexpr int64_t kMostShown = 100'000;
constexpr size_t kLineWidth = 80;
constexpr int kDecimals = 4;

// One notation and one width, chosen to suit all the numbers that it is shown.
class NumberStyle {
 public:
  void consider(double value) {
    if (value == 0 || !std::isfinite(value)) return;
    whole_ = whole_ && value == std::ceil(value);
    smallest_ = std::fmin(smallest_, std::fabs(value));
    largest_ = std::fmax(largest_, std::fabs(value));
  }

  std::string print(double value) const {
    if (std::isnan(value)) return "nan";
    const bool scientific = largest_ > 1000 * smallest_ || largest_ > 1e8 || smallest_ < 1e-4;
    const bool bare_point = whole_ && !scientific && std::isfinite(value);
    if (scientific) return opwright::detail::scientific_text(value, kDecimals);
    return opwright::detail::fixed_text(value, bare_point ? 0 : kDecimals) +
           (bare_point ? "." : "");
  }

 private:
  bool whole_ = true;
  double smallest_ = INFINITY;
  double largest_ = 0;
};

class Printer {
 public:
  explicit Printer(const TensorBase& tensor)
      : elements_(tensor), abridged_(tensor.numel() > kMostShownInFull) {
    for_each_shown(0, {}, [&](const Scalar& value) {
      real_.consider(value.real());
      imag_.consider(value.imag());
    });
    for_each_shown(0, {}, [&](const Scalar& value) {
      // A zero or a NaN does not widen the columns of a float tensor.
      const bool plain =
          value.kind() < Scalar::Kind::Float || (value.real() != 0 && std::isfinite(value.real()));
      if (plain && real_text(value).size() > width_) width_ = real_text(value).size();
      if (value.kind() == Scalar::Kind::Complex) imag_width_ = imag_text(value).size();
    });
  }

  std::string print(size_t indent, size_t dim = 0, Elements::Position position = {}) const {
    const size_t rank = elements_.sizes().size();
    if (dim == rank) return padded(elements_.at(position));
    const bool is_row = dim + 1 == rank;
    const size_t columns = is_row ? columns_after(indent) : 1;
    const std::string line_break =
        std::string(is_row ? 1 : rank - dim - 1, '\n').append(indent + 1, ' ');
    std::string text = "[";
    size_t count = 0;
    const auto append = [&](const std::string& part) {
      if (count > 0) text += "," + (count % columns == 0 ? line_break : " ");
      text += part;
      ++count;
    };
    for (int64_t i = 0; i < elements_.sizes()[dim]; i = next_shown(dim, i)) {
      append(print(indent + 1, dim + 1, elements_.step(position, dim, i)));
      if (next_shown(dim, i) != i + 1) append(is_row ? " ..." : "...");
    }
    return text + "]";
  }

 private:
  int64_t next_shown(size_t dim, int64_t index) const {
    const int64_t size = elements_.sizes()[dim];
    return abridged_ && size > 2 * kEdge && index + 1 == kEdge ? size - kEdge : index + 1;
  }

  template <class Visit>
  void for_each_shown(size_t dim, Elements::Position position, const Visit& visit) const {
    if (dim == elements_.sizes().size()) return visit(elements_.at(position));
    for (int64_t i = 0; i < elements_.sizes()[dim]; i = next_shown(dim, i)) {
      for_each_shown(dim + 1, elements_.step(position, dim, i), visit);
    }
  }

  size_t columns_after(size_t indent) const {
    const size_t each = width_ + imag_width_ + 2;
    return indent + each > kLineWidth ? 1 : (kLineWidth - indent) / each;
  }

  std::string real_text(const Scalar& value) const {
    return value.kind() < Scalar::Kind::Float ? to_string(value) : real_.print(value.real());
  }

  std::string imag_text(const Scalar& value) const {
    const std::string digits = imag_.print(value.imag());
    return concat(digits[0] == '-' ? "" : "+", digits, "j");
  }

  std::string padded(const Scalar& value) const {
    std::string text = real_text(value);
    if (text.size() < width_) text.insert(0, width_ - text.size(), ' ');
    return value.kind() == Scalar::Kind::Complex ? text + imag_text(value) : text;
  }

  Elements elements_;
  bool abridged_;
  NumberStyle real_;
  NumberStyle imag_;
  size_t width_ = 1;
  size_t imag_width_ = 0;
};

// Abridging does not help a tensor with very many short dimensions.
bool has_printable_values(const TensorBase& tensor) {
  int64_t shown = 1;
  for (const int64_t size : tensor.sizes()) shown *= size > 2 * kEdge ? 2 * kEdge : size;
  return shown <= kMostShown && !tensor.is_meta() && is_castable(underlying_type(tensor.dtype()));
}

// The text of a call, whose keywords wrap at the line width.
class CallText {
 public:
  explicit CallText(size_t indent) : indent_(indent + text_.size()) {}

  size_t indent() const { return indent_; }
  void start_with(const std::string& part) { text_ += part; }
  void add_on_new_line(const std::string& part) {
    text_ += ",\n" + std::string(indent_, ' ') + part;
  }
  void add(const std::string& part) {
    const size_t line = text_.size() - text_.rfind('\n');
    if (line + part.size() + 3 > kLineWidth) return add_on_new_line(part);
    text_ += ", " + part;
  }
  std::string finish() const { return text_ + ")"; }

 private:
  std::string text_ = "tensor(";
  size_t indent_;
};

std::string indented_repr(const TensorBase& tensor, size_t indent);

std::string part_repr(const CallText& call, std::string_view name, const TensorBase& part) {
  return concat(name, "=", indented_repr(part, call.indent() + name.size() + 1));
}

void add_quantizer(CallText& call, const Quantizer& quantizer) {
  if (quantizer.per_channel()) {
    call.add_on_new_line(part_repr(call, "scale", quantizer.scales));
    call.add_on_new_line(part_repr(call, "zero_point", quantizer.zero_points));
    call.add(concat("axis=", quantizer.axis));
  } else {
    call.add(concat("scale=", str_of(own(PyFloat_FromDouble(quantizer.scale)).get())));
    call.add(concat("zero_point=", quantizer.zero_point));
  }
}

std::string indented_repr(const TensorBase& tensor, size_t indent) {
  CallText call(indent);
  const bool shows_values =
      !tensor.is_sparse() && tensor.numel() > 0 && has_printable_values(tensor);
  const bool shows_nothing = !tensor.is_sparse() && tensor.numel() == 0 && !tensor.is_meta();
  if (tensor.is_sparse()) {
    call.start_with(part_repr(call, "indices", tensor.sparse_parts().indices));
    call.add_on_new_line(part_repr(call, "values", tensor.sparse_parts().values));
  } else {
    call.start_with(shows_values    ? Printer(tensor).print(call.indent())
                    : shows_nothing ? "[]"
                                    : "...");
  }

  if (!tensor.is_cpu()) call.add(concat("device='", tensor.device(), "'"));
  if (!shows_values && !(shows_nothing && tensor.dim() == 1)) {
    call.add(concat("size=", tensor.sizes()));
  }
  const ScalarType dtype = tensor.dtype();
  const bool is_evident = dtype == kInt64 || dtype == kBool || dtype == kComplex64;
  if (dtype != kFloat32 && !(shows_values && is_evident)) {
    call.add(concat("dtype=", runtime_package, ".", dtype));
  }
  if (tensor.is_sparse()) call.add(concat("layout=", runtime_package, ".", tensor.layout()));
  if (tensor.is_quantized()) add_quantizer(call, tensor.quantizer());
  return call.finish();
}

}  // namespace

std::string tensor_repr(const TensorBase& tensor) { return indented_repr(tensor, 0); }

}  // namespace opwright::python
