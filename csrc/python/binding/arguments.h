// Gives each of a call's arguments to its parameter, by Python's rules of position and keyword.
#pragma once

#include <cstddef>
#include <span>

#include "opwright/python/binding/function.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

inline constexpr size_t kMaxParameters = 256;

// One reason why the arguments do not fit an overload, whatever their types.
struct Misfit {
  enum class Kind : uint8_t { TooMany, UnknownKeyword, GivenTwice, Missing };

  Kind kind;
  size_t parameter = 0;
  PyObject* keyword = nullptr;
};

class Arguments {
 public:
  // `receiver` is null unless this is a method call.
  // NOLINTNEXTLINE(*-member-init): the slots are written as far as they are read
  Arguments(PyObject* receiver, PyObject* const* values, Py_ssize_t count,
            PyObject* keywords) noexcept
      : receiver_(receiver),
        values_(values),
        count_(static_cast<size_t>(count)),
        keywords_(keywords) {
    line_up();
  }

  // From now on only `overload` fits, and the values are its parameters', keyword-only or not.
  void reserve_for(const Overload& overload) noexcept {
    only_ = &overload;
    is_lined_up_ = false;
  }

  // Gives each parameter its argument, or stops at the first misfit.
  bool fit(Overload& overload) {
    // Most calls give their arguments in the parameters' own order, and need no sorting out.
    return __builtin_expect(is_in_order(overload), 1) || sort_out(overload);
  }
  // Fits what it can, keeps the first misfit, and returns how many there were.
  size_t count_misfits(const Overload& overload, Misfit& first);

  // The value for a parameter of the overload last fitted, or null if it was not given.
  PyObject* operator[](size_t index) const noexcept {
    return index < fitted_.size() ? fitted_[index] : nullptr;
  }

  PyObject* receiver() const noexcept { return receiver_; }
  std::span<PyObject* const> positional() const noexcept { return {values_, count_}; }
  // The positional arguments, and then the keywords' values.
  std::span<PyObject* const> given() const noexcept {
    return {values_, count_ + (keywords_ != nullptr ? Py_SIZE(keywords_) : 0)};
  }

  bool may_be_deprecated(const Overload& overload) const noexcept {
    return used_alias_ || overload.deprecation != nullptr;
  }
  // Gives a DeprecationWarning, at the caller's line, for an old argument order or keyword.
  void warn_if_deprecated(const Overload& overload) const;

 private:
  static constexpr size_t kMaxLinedUp = 8;

  // Takes the arguments as they come, until an overload needs them sorted out.
  void line_up() noexcept {
    if (receiver_ == nullptr) {
      fitted_ = {values_, count_ + (keywords_ != nullptr ? Py_SIZE(keywords_) : 0)};
    } else if (keywords_ == nullptr && count_ < kMaxLinedUp) {
      slots_[0] = receiver_;
      // A loop with a fixed bound is unrolled, where this one would become a call of memcpy.
      for (size_t i = 1; i < kMaxLinedUp && i <= count_; ++i) slots_[i] = values_[i - 1];
      fitted_ = {slots_, count_ + 1};
    } else {
      is_lined_up_ = false;
    }
  }

  bool is_in_order(const Overload& overload) const noexcept {
    if (!is_lined_up_ || (overload.self != 0 && receiver_ != nullptr)) return false;
    if (keywords_ != nullptr) {
      const OrderedKeywords& known = overload.ordered_keywords;
      return keywords_ == known.names && count_ == known.after;
    }
    return !overload.varargs && overload.required <= fitted_.size() &&
           fitted_.size() <= overload.positional;
  }

  bool sort_out(Overload& overload);
  template <class OnMisfit>
  bool fill(const Overload& overload, const OnMisfit& go_on);
  bool fill_positional(const Overload& overload);
  template <class OnMisfit>
  bool fill_keywords(const Overload& overload, const OnMisfit& go_on);
  PyObject* gather(size_t first);

  PyObject* receiver_;
  PyObject* const* values_;
  size_t count_;
  PyObject* keywords_;
  const Overload* only_ = nullptr;
  bool is_lined_up_ = true;
  bool used_alias_ = false;
  bool keywords_in_order_ = false;
  Ref gathered_;
  std::span<PyObject* const> fitted_;
  PyObject* slots_[kMaxParameters];
};

}  // namespace opwright::python
