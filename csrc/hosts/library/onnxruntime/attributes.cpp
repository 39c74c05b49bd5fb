#include "opwright/hosts/library/onnxruntime/attributes.h"

#include <charconv>
#include <optional>

#include "opwright/core/platform/error.h"
#include "opwright/hosts/operands.h"

namespace opwright::library::onnxruntime {
namespace {

OpwrightValue tagged(OpwrightTag tag, int64_t number) { return {tag, 0, {.integer = number}}; }
OpwrightValue real_value(double real) { return {OPWRIGHT_FLOAT, 0, {.real = {real, 0}}}; }

template <class Number>
std::optional<Number> number_in(std::string_view word) {
  Number number{};
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return stop == word.data() + word.size() && error == std::errc() ? std::optional(number)
                                                                   : std::nullopt;
}

class Reader {
 public:
  Reader(const Api& api, const OrtKernelInfo* node, size_t input_count, NodeArguments& arguments)
      : api_(api), node_(node), input_count_(input_count), arguments_(arguments) {}

  OpwrightValue read(const Parameter& parameter) {
    parameter_ = &parameter;
    if (const std::optional<OpwrightValue> given = find_attribute()) return *given;
    const auto [kind, layers] = parameter.type;
    const bool is_list = std::string_view(layers).find('[') != std::string_view::npos;
    if (kind == Kind::Tensor && !is_list) return next_input();
    OPWRIGHT_CHECK(parameter.fallback != nullptr, "is missing");
    return parse(parameter.fallback);
  }

  size_t inputs_taken() const { return inputs_taken_; }

 private:
  static constexpr int kDeepest = 32;

  OpwrightValue text_value(std::string text) {
    const std::string& kept = arguments_.texts.emplace_front(std::move(text));
    return {OPWRIGHT_STRING, kept.size(), {.text = kept.data()}};
  }

  OpwrightValue list_value(std::vector<OpwrightValue> items) {
    const auto& kept = arguments_.lists.emplace_front(std::move(items));
    return {OPWRIGHT_LIST, kept.size(), {.items = kept.data()}};
  }

  // None, once they have run out.
  OpwrightValue next_input() {
    if (inputs_taken_ == input_count_) return {};
    const auto position = static_cast<int64_t>(inputs_taken_++);
    if (parameter_->type.kind != Kind::Tensor) return operand_value(hosts::kElement, position);
    if (!parameter_->is_written) return operand_value(hosts::kRead, position);
    return operand_value(hosts::kWritten, position, arguments_.written_count++);
  }

  // ONNX Runtime does not say which type an attribute has, so each is asked for in turn.
  std::optional<OpwrightValue> find_attribute() {
    const auto worked = [&](Failure* failure) {
      if (failure != nullptr) api_.ReleaseStatus(failure);
      return failure == nullptr;
    };
    const char* name = parameter_->name;
    const auto [kind, layers] = parameter_->type;
    const OpwrightTag integer_tag = kind == Kind::Bool ? OPWRIGHT_BOOL : OPWRIGHT_INT;
    if (int64_t integer = 0; worked(api_.KernelInfoGetAttribute_int64(node_, name, &integer))) {
      return tagged(integer_tag, integer);
    }
    if (float real = 0; worked(api_.KernelInfoGetAttribute_float(node_, name, &real))) {
      return real_value(real);
    }
    size_t size = 0;
    if (worked(api_.KernelInfoGetAttribute_string(node_, name, nullptr, &size))) {
      std::string text(size, '\0');
      worked(api_.KernelInfoGetAttribute_string(node_, name, text.data(), &size));
      text.pop_back();
      return kind == Kind::Str && *layers == 0 ? text_value(text) : parse(text);
    }
    std::vector<OpwrightValue> items;
    bool is_list = worked(api_.KernelInfoGetAttributeArray_int64(node_, name, nullptr, &size));
    if (is_list && size != 0) {
      std::vector<int64_t> integers(size);
      worked(api_.KernelInfoGetAttributeArray_int64(node_, name, integers.data(), &size));
      for (const int64_t each : integers) items.push_back(tagged(integer_tag, each));
    } else if (worked(api_.KernelInfoGetAttributeArray_float(node_, name, nullptr, &size))) {
      std::vector<float> reals(size);
      worked(api_.KernelInfoGetAttributeArray_float(node_, name, reals.data(), &size));
      for (const float each : reals) items.push_back(real_value(each));
      is_list = true;
    }
    return is_list ? std::optional(list_value(std::move(items))) : std::nullopt;
  }

  OpwrightValue parse(std::string_view text) {
    text_ = rest_ = text;
    const OpwrightValue found = term(0);
    expect(rest_.find_first_not_of(' ') == std::string_view::npos);
    return found;
  }

  void expect(bool holds) const { OPWRIGHT_CHECK(holds, "is not a value: ", text_); }

  bool accept(char mark) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  OpwrightValue term(int depth) {
    expect(depth < kDeepest);
    if (accept('"')) return quoted();
    if (accept('(')) {
      const double real = real_number();
      expect(accept(','));
      const double imag = real_number();
      expect(accept(')'));
      return {OPWRIGHT_COMPLEX, 0, {.real = {real, imag}}};
    }
    if (!accept('[')) return from_word(word());
    std::vector<OpwrightValue> items;
    while (!accept(']')) {
      expect(items.empty() || accept(','));
      items.push_back(term(depth + 1));
    }
    return list_value(std::move(items));
  }

  std::string_view word() {
    expect(!accept(','));
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" ,])"));
    expect(!found.empty());
    rest_.remove_prefix(found.size());
    return found;
  }

  double real_number() {
    const auto found = number_in<double>(word());
    expect(found.has_value());
    return found.value_or(0);
  }

  // A backslash makes the next character stand for itself.
  OpwrightValue quoted() {
    std::string text;
    for (; !rest_.starts_with('"'); rest_.remove_prefix(1)) {
      if (rest_.starts_with('\\')) rest_.remove_prefix(1);
      expect(!rest_.empty());
      text += rest_.front();
    }
    rest_.remove_prefix(1);
    return text_value(std::move(text));
  }

  OpwrightValue from_word(std::string_view word) {
    if (word == "None") return {};
    if (word == "input") return next_input();
    if (word == "True" || word == "False") return tagged(OPWRIGHT_BOOL, word == "True" ? 1 : 0);
    if (const auto integer = number_in<int64_t>(word)) return tagged(OPWRIGHT_INT, *integer);
    if (const auto large = number_in<uint64_t>(word)) {
      return tagged(OPWRIGHT_UINT, static_cast<int64_t>(*large));
    }
    const auto real = number_in<double>(word);
    return real ? real_value(*real) : text_value(std::string(word));
  }

  const Api& api_;
  const OrtKernelInfo* node_;
  size_t input_count_;
  NodeArguments& arguments_;
  size_t inputs_taken_ = 0;
  const Parameter* parameter_ = nullptr;
  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

NodeArguments::NodeArguments(const Api& api, const OrtKernelInfo* node, const Export& callee,
                             size_t input_count) {
  Reader reader(api, node, input_count, *this);
  for (const Parameter& each : callee.parameters) {
    try {
      values.push_back(reader.read(each));
    } catch (const Error& error) {
      fail(error.kind(), callee.row.name, "(): attribute '", each.name, "' ", error.what());
    }
  }
  OPWRIGHT_CHECK(reader.inputs_taken() == input_count, callee.row.name, "(): the node has ",
                 input_count, " inputs, expected ", reader.inputs_taken());
}

}  // namespace opwright::library::onnxruntime
