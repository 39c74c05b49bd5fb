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
  Arguments(PyObject* receiver, PyObject* const* values, Py_ssize_t count,  // NOLINT: see `slots_`
            PyObject* keywords) noexcept
      : receiver_(receiver),
        values_(values),
        count_(static_cast<size_t>(count)),
        keywords_(keywords) {}

  // Fills the slots, or stops at the first misfit.
  bool fit(const Overload& overload);
  // Fills what it can, keeps the first misfit, and returns how many there were.
  size_t count_misfits(const Overload& overload, Misfit& first);

  // The value for a parameter of the overload last fitted, or null if it was not given.
  PyObject* operator[](size_t index) const noexcept { return slots_[index]; }

  PyObject* receiver() const noexcept { return receiver_; }
  std::span<PyObject* const> positional() const noexcept { return {values_, count_}; }
  Ref named() const;  // the keyword arguments, as a dict

  // Gives a DeprecationWarning, at the caller's line, for an old argument order or keyword.
  void warn_if_deprecated(const Overload& overload) const {
    if (used_alias_ || overload.deprecation != nullptr) warn(overload);
  }

 private:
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
  PyObject* slots_[kMaxParameters];  // only those of the overload being fitted are written
};

}  // namespace opwright::python
