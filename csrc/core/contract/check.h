// Enforces one call's contract, and allocates its results. Generated entry points drive it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "opwright/core/call/dispatch.h"
#include "opwright/core/contract/terms.h"

namespace opwright::contract {

// Whether an output may be the very same elements as an input, as it may in an elementwise loop.
enum class Aliasing : bool { Refused, InPlace };

// Wrong dtypes raise TypeError, wrong devices RuntimeError, and anything else ValueError.
class Check {
 public:
  explicit Check(const char* op) : op_(op) {}
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  // The position of the first form that the tensor has, or -1 if it is absent. A size that is not
  // yet known matches anything. The first tensor with `...` or a dtype variable binds it.
  int match(Operand operand, Forms forms);

  // As matching `dtype[...]`, except that `...` grows to what all such tensors broadcast to.
  void broadcast(Operand operand, Dtype dtype);

  // Unless `name` is bound already, makes it the size of an axis of a matched tensor, or the
  // whole number for which that size is `scale * name + offset`.
  static void bind(Name& name, Operand operand, int64_t axis) {
    if (operand.tensor != nullptr) assign(name, operand.tensor->size(axis), operand, axis);
  }
  void solve(Name& name, Operand operand, int64_t axis, Value scale, Value offset,
             const char* text) const;

  void contiguous(Operand operand) const {
    if (operand.tensor != nullptr && !operand.tensor->is_contiguous()) fail_strided(operand);
  }
  void strides(Operand operand, Dimensions last, const char* text) const;
  void aligned(Operand operand, int64_t bytes) const;
  void on_host(Operand operand) const;
  void require(Value condition, const char* text) const;

  // Refuses an output that shares memory with itself or with any of `others`.
  template <class... Others>
  void apart(Operand output, Aliasing aliasing, std::initializer_list<const char*> names,
             const Others&... others) const {
    distinct(output);
    [[maybe_unused]] const char* const* name = names.begin();
    [[maybe_unused]] const auto check = [&](const TensorBase& other) {
      disjoint(output, {*name, other}, aliasing);
    };
    ((for_each_tensor(others, check), ++name), ...);
  }

  TensorBase allocate(const char* name, const Form& form, Device device) const;
  static void zero(const TensorBase& result);

 private:
  friend class Name;

  static void assign(Name& name, int64_t size, Operand source, int64_t axis) {
    if (!name.is_absent()) return;
    static_cast<Value&>(name) = size;
    name.source_ = source.name;
    name.axis_ = axis;
  }
  bool has_shape(Operand operand, const Form& form, IntSpan& leading) const;
  void accept_dtype(Operand operand, Dtype dtype);
  void distinct(Operand output) const;
  void disjoint(Operand output, Operand other, Aliasing aliasing) const;

  // What is known about the names in `text`: " where d = 768, from x.shape[-1]". It leaves out
  // a `...` that comes from `subject`, the tensor whose shape the message shows already.
  std::string where(std::string_view text, std::string_view subject = {},
                    Dimensions dimensions = {}) const;
  void check_computed(Value value, const char* text) const;
  [[noreturn]] void fail_match(Operand operand, Forms forms) const;
  [[noreturn]] void fail_strided(Operand operand) const;

  const char* op_;
  const Name* latest_name_ = nullptr;
  Dims leading_;
  const char* leading_source_ = nullptr;
  std::optional<ScalarType> first_dtype_;
};

inline Name::Name(Check& check, const char* name, Value value)
    : Value(value), name_(name), earlier_(std::exchange(check.latest_name_, this)) {}

}  // namespace opwright::contract
