#include "opwright/hosts/library/onnxruntime/attributes.h"

#include <charconv>
#include <optional>

#include "opwright/core/platform/error.h"

namespace opwright::library::onnxruntime {
namespace {

Term tagged(OpwrightTag tag, int64_t number = 0) { return {{tag, 0, {.integer = number}}}; }
Term real_term(double real) { return {{OPWRIGHT_FLOAT, 0, {.real = {real, 0}}}}; }
Term text_term(std::string text) { return {{OPWRIGHT_STRING, 0, {}}, false, std::move(text)}; }

template <class Number>
std::optional<Number> number_in(std::string_view word) {
  Number number{};
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return stop == word.data() + word.size() && error == std::errc() ? std::optional(number)
                                                                   : std::nullopt;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), rest_(text) {}

  Term whole() {
    Term found = term(0);
    expect(rest_.find_first_not_of(' ') == std::string_view::npos);
    return found;
  }

 private:
  static constexpr int kDeepest = 32;

  void expect(bool holds) const { OPWRIGHT_CHECK(holds, "is not a value: ", text_); }

  bool accept(char mark) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Term term(int depth) {
    expect(depth < kDeepest);
    if (accept('"')) return quoted();
    if (accept('(')) {
      const double real = real_number();
      expect(accept(','));
      const double imag = real_number();
      expect(accept(')'));
      return {{OPWRIGHT_COMPLEX, 0, {.real = {real, imag}}}};
    }
    if (!accept('[')) return from_word(word());
    Term list = tagged(OPWRIGHT_LIST);
    while (!accept(']')) {
      expect(list.items.empty() || accept(','));
      list.items.push_back(term(depth + 1));
    }
    return list;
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
  Term quoted() {
    std::string text;
    for (; !rest_.starts_with('"'); rest_.remove_prefix(1)) {
      if (rest_.starts_with('\\')) rest_.remove_prefix(1);
      expect(!rest_.empty());
      text += rest_.front();
    }
    rest_.remove_prefix(1);
    return text_term(std::move(text));
  }

  static Term from_word(std::string_view word) {
    if (word == "None" || word == "input") return {{}, word == "input"};
    if (word == "True" || word == "False") return tagged(OPWRIGHT_BOOL, word == "True" ? 1 : 0);
    if (const auto integer = number_in<int64_t>(word)) return tagged(OPWRIGHT_INT, *integer);
    if (const auto large = number_in<uint64_t>(word)) {
      return tagged(OPWRIGHT_UINT, static_cast<int64_t>(*large));
    }
    const auto real = number_in<double>(word);
    return real ? real_term(*real) : text_term(std::string(word));
  }

  std::string_view text_;
  std::string_view rest_;
};

// ONNX Runtime does not say which type an attribute has, so each is asked for in turn.
std::optional<Term> find_attribute(const Api& api, const OrtKernelInfo* node,
                                   const Parameter& parameter) {
  const auto worked = [&](Failure* failure) {
    if (failure != nullptr) api.ReleaseStatus(failure);
    return failure == nullptr;
  };
  const char* name = parameter.name;
  const auto [kind, layers] = parameter.type;
  const OpwrightTag integer_tag = kind == Kind::Bool ? OPWRIGHT_BOOL : OPWRIGHT_INT;
  if (int64_t integer = 0; worked(api.KernelInfoGetAttribute_int64(node, name, &integer))) {
    return tagged(integer_tag, integer);
  }
  if (float real = 0; worked(api.KernelInfoGetAttribute_float(node, name, &real))) {
    return real_term(real);
  }
  size_t size = 0;
  if (worked(api.KernelInfoGetAttribute_string(node, name, nullptr, &size))) {
    std::string text(size, '\0');
    worked(api.KernelInfoGetAttribute_string(node, name, text.data(), &size));
    text.pop_back();
    return kind == Kind::Str && *layers == 0 ? text_term(text) : Reader(text).whole();
  }
  std::optional<Term> list;
  if (worked(api.KernelInfoGetAttributeArray_int64(node, name, nullptr, &size))) {
    std::vector<int64_t> integers(size);
    worked(api.KernelInfoGetAttributeArray_int64(node, name, integers.data(), &size));
    list = tagged(OPWRIGHT_LIST);
    for (const int64_t each : integers) list->items.push_back(tagged(integer_tag, each));
  }
  if (size == 0 && worked(api.KernelInfoGetAttributeArray_float(node, name, nullptr, &size))) {
    std::vector<float> reals(size);
    worked(api.KernelInfoGetAttributeArray_float(node, name, reals.data(), &size));
    list = tagged(OPWRIGHT_LIST);
    for (const float each : reals) list->items.push_back(real_term(each));
  }
  return list;
}

}  // namespace

Term read_argument(const Api& api, const OrtKernelInfo* node, const Parameter& parameter) {
  if (std::optional<Term> given = find_attribute(api, node, parameter)) return std::move(*given);
  const auto [kind, layers] = parameter.type;
  if (kind == Kind::Tensor && std::string_view(layers).find('[') == std::string_view::npos) {
    return {{}, true};
  }
  OPWRIGHT_CHECK(parameter.fallback != nullptr, "is missing");
  return Reader(parameter.fallback).whole();
}

}  // namespace opwright::library::onnxruntime
