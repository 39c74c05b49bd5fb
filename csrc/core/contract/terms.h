// The parts that a contract's checks are written in: tensors, names, dtypes and shapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "opwright/core/contract/value.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::contract {

class Check;

// A tensor argument and what it is called. An absent one passes every check.
struct Operand {
  Operand(const char* name, const TensorBase& tensor)
      : name(name), tensor(tensor.defined() ? &tensor : nullptr) {}
  template <class Tensor>
  Operand(const char* name, const std::optional<Tensor>& tensor)
      : name(name), tensor(tensor && tensor->defined() ? &*tensor : nullptr) {}

  const char* name;
  const TensorBase* tensor;
};

// A dimension, absent until a tensor binds it, or an argument that an expression uses.
class Name : public Value {
 public:
  inline Name(Check& check, const char* name, Value value = {});
  Name(const Name&) = delete;
  Name& operator=(const Name&) = delete;

 private:
  friend class Check;

  const char* name_;
  const Name* earlier_;
  const char* source_ = nullptr;
  int64_t axis_ = 0;
};

// One variable of `dtypes`. Those that are declared together form a ring, and share the rows of
// a table in which `choices` is this one's column.
class DtypeVariable {
 public:
  DtypeVariable(const char* name, std::span<const ScalarType> choices)
      : name_(name), choices_(choices) {}
  DtypeVariable(const char* name, std::span<const ScalarType> choices, DtypeVariable& partner)
      : name_(name), choices_(choices), next_(std::exchange(partner.next_, this)) {}
  DtypeVariable(const DtypeVariable&) = delete;
  DtypeVariable& operator=(const DtypeVariable&) = delete;

  // The first row that agrees with every variable bound so far.
  size_t row() const;
  ScalarType value() const { return choices_[row()]; }

  bool admits(ScalarType dtype) const;
  void bind(ScalarType dtype, const char* source);

  // What `admits` would take, and why: "T = float32, from x.dtype".
  std::string expectation() const;

 private:
  bool agrees_with(size_t row) const;
  std::string binding() const;

  const char* name_;
  std::span<const ScalarType> choices_;
  DtypeVariable* next_ = this;
  const char* source_ = nullptr;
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

// `*sizes`. When the argument is absent it stands for any sizes, and in a result for none.
struct Unpack {
  Unpack(const char* name, std::optional<std::span<const int64_t>> sizes)
      : name(name), sizes(sizes) {}

  const char* name;
  std::optional<std::span<const int64_t>> sizes;
};

struct Leading {};
inline constexpr Leading kLeading;
inline constexpr Value kAny;

// One item between a shape's brackets. `...` and `*sizes` stand for a run of axes.
struct Dimension {
  Dimension(Value size) : size(size) {}
  Dimension(int64_t size) : size(size) {}
  Dimension(Leading /*leading*/) : is_run(true) {}
  Dimension(const Unpack& unpack) : is_run(true), unpack(&unpack) {}

  Value size;
  bool is_run = false;
  const Unpack* unpack = nullptr;
};

using Dimensions = std::initializer_list<Dimension>;

// One alternative, such as `T[..., d]`. It views temporaries, so it is only ever an argument.
struct Form {
  Dtype dtype;
  Dimensions dimensions;
  const char* text;
};

using Forms = std::initializer_list<Form>;

}  // namespace opwright::contract
