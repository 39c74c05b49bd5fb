// Gives each of a call's arguments to its parameter, by Python's rules of position and keyword.
#pragma once

#include <cstddef>
#include <span>

#include "opwright/python/binding/function.h"
#include "opwright/python/ref.h"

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
  // NOLINTNEXTLINE(*-member-init): the arrays are written as far as they are read
  Arguments(PyObject* receiver, PyObject* const* values, Py_ssize_t count,
            PyObject* keywords) noexcept
      : receiver_(receiver),
        values_(values),
        count_(static_cast<size_t>(count)),
        keywords_(keywords) {
    if (keywords == nullptr) line_up();
  }

  // Gives each parameter its argument, or stops at the first misfit.
  bool fit(const Overload& overload) {
    // Most calls give their arguments in the parameters' own order, and need no sorting out.
    const bool keeps_order = !overload.varargs && (overload.self == 0 || receiver_ == nullptr);
    if (keeps_order && in_order_ != nullptr && overload.required <= in_order_count_ &&
        in_order_count_ <= overload.positional) {
      fitted_ = {in_order_, in_order_count_};
      return true;
    }
    return sort_out(overload);
  }
  // Fits what it can, keeps the first misfit, and returns how many there were.
  size_t count_misfits(const Overload& overload, Misfit& first);

  // The value for a parameter of the overload last fitted, or null if it was not given.
  PyObject* operator[](size_t index) const noexcept {
    return index < fitted_.size() ? fitted_[index] : nullptr;
  }

  PyObject* receiver() const noexcept { return receiver_; }
  std::span<PyObject* const> positional() const noexcept { return {values_, count_}; }
  Ref named() const;  // the keyword arguments, as a dict

  // Gives a DeprecationWarning, at the caller's line, for an old argument order or keyword.
  void warn_if_deprecated(const Overload& overload) const {
    if (used_alias_ || overload.deprecation != nullptr) warn(overload);
  }

 private:
  static constexpr size_t kMaxLinedUp = 8;

  void line_up() noexcept {
    if (receiver_ == nullptr) {
      in_order_ = values_;
      in_order_count_ = count_;
    } else if (count_ < kMaxLinedUp) {
      lined_up_[0] = receiver_;
      // A loop over the whole array is unrolled, where a shorter one would become a call of memcpy.
      for (size_t i = 1; i < kMaxLinedUp && i <= count_; ++i) lined_up_[i] = values_[i - 1];
      in_order_ = lined_up_;
      in_order_count_ = count_ + 1;
    }
  }

  bool sort_out(const Overload& overload);
  template <class OnMisfit>
  bool fill(const Overload& overload, const OnMisfit& go_on);
  bool fill_positional(const Overload& overload);
  template <class OnMisfit>
  bool fill_keywords(const Overload& overload, const OnMisfit& go_on);
  PyObject* gather(size_t first);
  [[gnu::cold]] void warn(const Overload& overload) const;

  PyObject* receiver_;
  PyObject* const* values_;
  size_t count_;
  PyObject* keywords_;
  bool used_alias_ = false;
  Ref gathered_;
  PyObject* const* in_order_ = nullptr;  // the receiver and the rest, if none has a keyword
  size_t in_order_count_ = 0;
  std::span<PyObject* const> fitted_;
  PyObject* lined_up_[kMaxLinedUp];
  PyObject* slots_[kMaxParameters];
};

}  // namespace opwright::python
