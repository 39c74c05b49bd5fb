// Judges one call by its contract. Generated entry points drive it, a step at a time.
//
// python/adapters/common/contract.py follows the same steps for sizes that are symbolic.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "opwright/core/call/rehearsal.h"
#include "opwright/core/contract/choices.h"
#include "opwright/core/contract/terms.h"
#include "opwright/core/tensor/overlap.h"

namespace opwright::contract {

// A result as the contract has it, and the words for one that differs.
struct Planned : Outline {
  Planned(const char* name, const Form& form) : name(name), text(form.text), source(form.dtype) {}

  TensorBase allocate(Device device) const;

  const char* name;
  const char* text;
  Dtype source;
};

// Wrong dtypes raise TypeError, wrong devices RuntimeError, an axis out of range IndexError, and
// anything else ValueError.
class Check {
 public:
  explicit Check(const char* op) : op_(op) {}
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  // --- Shapes and dtypes, in match.cpp ---

  // The condition of a loop around the steps of a contract that has alternatives.
  bool searches();

  // Takes a form that the tensor has, and gives its position, or -1 if the tensor is absent.
  int choose(Operand operand, Forms forms);

  // The tensor must have one of the forms, or else the `chosen` one. A size that is not yet known
  // matches anything. The first tensor with a run or a dtype variable binds it.
  void match(const Operand& operand, Forms forms, int chosen = -1);

  // As matching `dtype[...]`, except that `...` grows to what all such tensors broadcast to.
  void broadcast(Operand operand, Dtype dtype, Run& leading);

  // Unless `name` is bound already, makes it the size of an axis of a matched tensor, or the
  // whole number for which that size is `scale * name + offset`.
  void bind(Name& name, Operand operand, Value axis) const {
    if (can_bind(name, operand)) assign(name, operand.tensor->size(axis.integer()), operand, axis);
  }
  void solve(Name& name, Operand operand, Value axis, Value scale, Value offset, const char* text);

  // --- Modifiers and expressions, in check.cpp ---

  void demand(Operand operand, const Demands& demands) const {
    if (operand.tensor != nullptr && !meets(*operand.tensor, demands)) refuse(operand, demands);
  }
  bool meets(const TensorBase& tensor, const Demands& demands) const {
    return (!demands.contiguous || tensor.is_contiguous()) &&
           (!demands.channels_last || is_channels_last(tensor)) &&
           (demands.strides.size() == 0 || has_strides(tensor, demands)) &&
           ((address_of(tensor) & (demands.alignment - 1)) == 0 || tensor.numel() == 0);
  }
  [[noreturn]] void refuse(Operand operand, const Demands& demands) const;

  void on_host(Operand operand) const;
  void require(Value condition, const char* text) const;

  // One of `dimensions`, and the position of a value among those that it is specialised for.
  int64_t measure(Value size, const char* text) const;
  size_t specialize(Value size, std::initializer_list<int64_t> values, const char* text) const;

  // --- Results, in planned.cpp ---

  Planned plan(const char* name, const Form& form) const;
  Planned plan_if(Value condition, const char* text, const char* name, const Form& form) const;
  void order_like(Planned& result, Operand model) const;
  void order_channels_last(Planned& result) const;

  // An `out=` must be just what would have been allocated.
  void supplied(const Planned& result, const Operand& out) const;
  static void zero(Operand result);

  // Checks a result of the kernel's making. With `may_copy`, other strides are mended. A Meta
  // kernel need return nothing.
  TensorBase received(const Planned& result, Operand returned, Device device, bool may_copy) const;
  void receive_into(const Planned& result, Operand returned, Device device, Operand out) const;

 private:
  friend class Name;
  friend class Run;
  friend class DtypeVariable;

  bool can_bind(const Name& name, Operand operand) const {
    return operand.tensor != nullptr && name.is_absent() && !choices_.has_failed();
  }
  static void assign(Name& name, int64_t size, Operand source, Value axis) {
    static_cast<Value&>(name) = size;
    name.source_ = source.label;
    name.axis_ = axis.integer();
  }
  void forget_bindings();
  bool takes(const Operand& operand, const Form& form);
  static bool has_sizes(IntSpan sizes, Dimensions dimensions);
  void accept_dtype(const Operand& operand, const Dtype& dtype);
  [[noreturn]] void fail_match(Operand operand, Forms forms) const;

  static bool is_channels_last(const TensorBase& tensor);
  bool has_strides(const TensorBase& tensor, const Demands& demands) const;

  int64_t result_size(const Planned& result, Value size) const {
    if (!size.is_integer() || size.integer() < 0) fail_size(result, size);
    return size.integer();
  }
  [[noreturn]] void fail_size(const Planned& result, Value size) const;
  void compare(const Planned& result, const Operand& actual) const;
  [[noreturn]] void fail_order(const Planned& result, Operand actual) const;

  // What is known about the names in `text`: " where d = 768, from x.shape[-1]". It leaves out
  // the runs that come from `subject`, the tensor whose shape the message shows already.
  std::string where(std::string_view text, Label subject = {}) const;
  void check_computed(Value value, const char* text) const;

  const char* op_;
  Name* latest_name_ = nullptr;
  Run* latest_run_ = nullptr;
  DtypeVariable* latest_variable_ = nullptr;
  std::optional<ScalarType> first_dtype_;
  Choices choices_;
  Dims broadcast_;
};

inline Name::Name(Check& check, const char* name, Value value)
    : Value(value), name_(name), earlier_(std::exchange(check.latest_name_, this)) {}

inline Run::Run(Check& check, const char* name)
    : name_(name), earlier_(std::exchange(check.latest_run_, this)) {}

inline DtypeVariable::DtypeVariable(Check& check, const char* name,
                                    std::span<const ScalarType> choices)
    : name_(name), choices_(choices), earlier_(std::exchange(check.latest_variable_, this)) {}

}  // namespace opwright::contract
