// Positions, keywords, their other spellings, and sizes that are spread over several arguments.
#include "opwright/python/binding/arguments.h"

#include <string_view>

#include "opwright/python/binding/converters.h"

namespace opwright::python {
namespace {

constexpr size_t kUnknown = kMaxParameters;

[[gnu::cold]] void intern_names(std::span<Parameter> parameters) {
  // Backwards, because the first name is the sign that all are done.
  for (size_t i = parameters.size(); i-- > 0;) {
    parameters[i].interned_name = own(PyUnicode_InternFromString(parameters[i].name)).release();
  }
}

// Empty for a str that has no UTF-8 form, which therefore names nothing.
std::string_view spelling(PyObject* keyword) {
  Py_ssize_t size = 0;
  if (const char* text = PyUnicode_AsUTF8AndSize(keyword, &size)) {
    return {text, static_cast<size_t>(size)};
  }
  PyErr_Clear();
  return {};
}

const KeywordAlias* find_alias(const Overload& overload, std::string_view name) {
  for (const KeywordAlias& alias : overload.aliases) {
    if (name == alias.name) return &alias;
  }
  return nullptr;
}

// Keywords written in source code are interned, so the first loop finds nearly all of them.
size_t find_parameter(const Overload& overload, PyObject* keyword, bool& used_alias) {
  const std::span<Parameter> parameters = overload.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].interned_name == keyword) return i;
  }
  const std::string_view name = spelling(keyword);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (name == parameters[i].name) return i;
  }
  const KeywordAlias* alias = find_alias(overload, name);
  if (alias == nullptr) return kUnknown;
  used_alias = true;
  return alias->index;
}

void warn_deprecated(const char* message) {
  if (message != nullptr) checked(PyErr_WarnEx(PyExc_DeprecationWarning, message, 1));
}

}  // namespace

// The positional arguments from `first` on, as one tuple.
PyObject* Arguments::gather(size_t first) {
  gathered_ = own(PyTuple_New(static_cast<Py_ssize_t>(count_ - first)));
  for (size_t i = first; i < count_; ++i) {
    PyTuple_SetItem(gathered_.get(), static_cast<Py_ssize_t>(i - first), Py_NewRef(values_[i]));
  }
  return gathered_.get();
}

// False if some are left over.
[[gnu::always_inline]] inline bool Arguments::fill_positional(const Overload& overload) {
  const size_t self = receiver_ != nullptr ? overload.self : kUnknown;
  size_t taken = 0;
  for (size_t i = 0; i < overload.parameters.size(); ++i) {
    if (i == self) {
      slots_[i] = receiver_;
    } else {
      slots_[i] = taken < count_ && i < overload.positional ? values_[taken++] : nullptr;
    }
  }
  if (!overload.varargs) return taken == count_;
  const size_t last = overload.positional - 1;
  PyObject* size = slots_[last];
  if (size == nullptr) return true;
  // A lone int is left to an `int[2]`, which repeats it.
  if (taken < count_ || (Int::accepts(size) && !overload.parameters[last].type.accepts(size))) {
    slots_[last] = gather(taken - 1);
  }
  return true;
}

template <class OnMisfit>
bool Arguments::fill_keywords(const Overload& overload, const OnMisfit& go_on) {
  if (!overload.parameters.empty() && overload.parameters[0].interned_name == nullptr) {
    intern_names(overload.parameters);
  }
  used_alias_ = false;
  keywords_in_order_ = receiver_ == nullptr && !overload.varargs;
  for (Py_ssize_t i = 0; i < Py_SIZE(keywords_); ++i) {
    PyObject* keyword = PyTuple_GetItem(keywords_, i);
    const size_t index = find_parameter(overload, keyword, used_alias_);
    if (index != kUnknown && slots_[index] == nullptr) {
      slots_[index] = values_[count_ + static_cast<size_t>(i)];
      keywords_in_order_ &= index == count_ + static_cast<size_t>(i);
      continue;
    }
    const auto kind = index == kUnknown ? Misfit::Kind::UnknownKeyword : Misfit::Kind::GivenTwice;
    if (!go_on(Misfit{kind, index, keyword})) return false;
  }
  return true;
}

template <class OnMisfit>
bool Arguments::fill(const Overload& overload, const OnMisfit& go_on) {
  is_lined_up_ = false;
  fitted_ = {slots_, overload.parameters.size()};
  if (!fill_positional(overload) && !go_on(Misfit{Misfit::Kind::TooMany})) return false;
  if (keywords_ != nullptr && !fill_keywords(overload, go_on)) return false;
  for (size_t i = 0; i < overload.required; ++i) {
    const bool is_missing = slots_[i] == nullptr && !overload.parameters[i].optional;
    if (is_missing && !go_on(Misfit{Misfit::Kind::Missing, i})) return false;
  }
  return true;
}

bool Arguments::sort_out(Overload& overload) {
  if (only_ != nullptr) return &overload == only_;
  if (!fill(overload, [](const Misfit& /*misfit*/) { return false; })) return false;
  if (keywords_ != nullptr && keywords_in_order_ && !used_alias_) {
    const OrderedKeywords latest{Py_NewRef(keywords_), count_};
    const Ref previous(std::exchange(overload.ordered_keywords, latest).names);
  }
  return true;
}

size_t Arguments::count_misfits(const Overload& overload, Misfit& first) {
  size_t count = 0;
  fill(overload, [&](const Misfit& misfit) {
    if (count++ == 0) first = misfit;
    return true;
  });
  return count;
}

void Arguments::warn_if_deprecated(const Overload& overload) const {
  warn_deprecated(overload.deprecation);
  for (Py_ssize_t i = 0; used_alias_ && i < Py_SIZE(keywords_); ++i) {
    const KeywordAlias* alias = find_alias(overload, spelling(PyTuple_GetItem(keywords_, i)));
    if (alias != nullptr) warn_deprecated(alias->deprecation);
  }
}

}  // namespace opwright::python
