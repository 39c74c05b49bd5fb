// The parts that a contract's checks are written in: names, runs, dtypes and shapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "opwright/core/contract/operand.h"
#include "opwright/core/contract/value.h"

namespace opwright::contract {

class Check;

// A dimension, absent until a tensor binds it, or an argument that an expression uses.
class Name : public Value {
 public:
  inline Name(Check& check, const char* name, Value value = {});
  Name(const Name&) = delete;
  Name& operator=(const Name&) = delete;

 private:
  friend class Check;

  const char* name_;
  Name* earlier_;
  Label source_;
  int64_t axis_ = 0;
};

using Sizes = std::optional<std::span<const int64_t>>;

// `...` or `*name`, absent until a tensor binds it, or an `int[]` argument. An absent argument
// stands for any sizes, and in a result for none.
class Run : public Sizes {
 public:
  inline Run(Check& check, const char* name);
  Run(Check& check, const char* name, Sizes argument) : Run(check, name) {
    static_cast<Sizes&>(*this) = argument;
    is_argument_ = true;
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

 private:
  friend class Check;

  const char* name_;
  Run* earlier_;
  Label source_;  // empty while the shape that has bound it may yet fail
  bool is_argument_ = false;
};

template <class... Keys>
constexpr uint32_t key_set(Keys... keys) {
  return (0U | ... | (1U << static_cast<int>(keys)));
}

// One variable of `dtypes`. Those that are declared together form a ring, and share the rows of
// a table in which `choices` is this one's column.
class DtypeVariable {
 public:
  inline DtypeVariable(Check& check, const char* name, std::span<const ScalarType> choices);
  DtypeVariable(Check& check, const char* name, std::span<const ScalarType> choices,
                DtypeVariable& partner)
      : DtypeVariable(check, name, choices) {
    next_ = std::exchange(partner.next_, this);
  }
  DtypeVariable(const DtypeVariable&) = delete;
  DtypeVariable& operator=(const DtypeVariable&) = delete;

  // Leaves the ring only the rows that the call's `key` has. `lacking` has a key_set for each row.
  void restrict_to(DispatchKey key, std::span<const uint32_t> lacking) {
    key_ = key;
    lacking_ = lacking.data();
  }

  // The first row that agrees with every variable bound so far.
  size_t row() const {
    size_t row = 0;
    while (!agrees_with(row)) ++row;
    return row;
  }
  ScalarType value() const { return is_bound() ? bound_ : choices_[row()]; }

  bool admits(ScalarType dtype) const { return is_bound() ? dtype == bound_ : has_row_with(dtype); }
  void bind(ScalarType dtype, Label source) {
    if (is_bound()) return;
    source_ = source;
    bound_ = dtype;
  }

  // What `admits` would take, and why: "T = float32, from x.dtype".
  std::string expectation() const;

 private:
  friend class Check;

  bool is_bound() const { return source_.name != nullptr; }
  bool agrees_with(size_t row) const;
  bool has_row_with(ScalarType dtype) const;
  std::string binding() const;

  const char* name_;
  std::span<const ScalarType> choices_;
  DtypeVariable* earlier_;
  DtypeVariable* next_ = this;
  const uint32_t* lacking_ = nullptr;
  Label source_;
  DispatchKey key_{};
  ScalarType bound_{};
};

// A concrete dtype, a variable, or a `ScalarType` argument, which allows any when it is absent.
struct Dtype {
  Dtype(ScalarType dtype) : fixed(dtype) {}
  Dtype(DtypeVariable& variable) : variable(&variable) {}
  Dtype(const char* argument, std::optional<ScalarType> dtype) : fixed(dtype), argument(argument) {}

  bool admits(ScalarType dtype) const {
    return variable != nullptr ? variable->admits(dtype) : fixed.value_or(dtype) == dtype;
  }
  std::string expectation() const;

  std::optional<ScalarType> fixed;
  const char* argument = nullptr;
  DtypeVariable* variable = nullptr;
};

inline constexpr Value kAny;

// One item between a shape's brackets, of any kind, as a message needs it.
struct Dimension {
  Dimension(Value size) : size(size) {}
  Dimension(int64_t size) : size(size) {}
  Dimension(Run& run) : run(&run) {}

  Value size;
  Run* run = nullptr;
  const Name* anchor = nullptr;
};

// `item @ axis`.
struct Anchored : Dimension {
  Anchored(Dimension item, const Name& axis) : Dimension(item) { anchor = &axis; }

  // The axis that it stands at, or -1 if a tensor of that rank has no such.
  int64_t axis(int64_t rank) const {
    const int64_t given = anchor->integer();
    return given < -rank || given >= rank ? -1 : (given + rank) % rank;
  }
};

// `?`, or `? <= limit`.
struct Unknown {
  Value limit{};
};

using Dimensions = std::initializer_list<Dimension>;

// One of a tensor's shapes, such as `T[..., d]`. It views temporaries, so it is only ever an
// argument.
struct Alternative {
  Dtype dtype;
  Dimensions dimensions;
  const char* text;
};

using Alternatives = std::initializer_list<Alternative>;

// What an argument's modifiers ask of its layout. It too is only ever an argument.
struct Demands {
  bool contiguous = false;
  bool channels_last = false;
  Dimensions strides{};  // of the last axes
  const char* strides_text = nullptr;
  int64_t alignment = 1;
};

// `x.stride(axis)`. It is absent where it is never used, as frameworks then set it as they please.
Value stride(Operand operand, Value axis);

// Whether `word` stands in `text` as a whole.
bool mentions(std::string_view text, std::string_view word);

}  // namespace opwright::contract
