#include "opwright/core/contract/value.h"

#include <cmath>

#include "opwright/core/platform/error.h"

namespace opwright::contract {
namespace {

using State = Value::State;

// Wide enough that no operation on two int64s overflows before it is checked.
__extension__ using Wide = __int128;

// An absent operand outranks a fault, since a check that uses it is skipped altogether.
Value first_unusable(Value a, Value b) { return a.is_number() || b.is_absent() ? b : a; }

template <class Operation>
Value arithmetic(Value a, Value b, Operation operation) {
  if (!a.is_number() || !b.is_number()) return first_unusable(a, b);
  if (!a.is_integer() || !b.is_integer()) return operation(a.real(), b.real());
  const Wide exact = operation(Wide{a.integer()}, Wide{b.integer()});
  const auto narrowed = static_cast<int64_t>(exact);
  return narrowed == exact ? Value(narrowed) : Value(State::Overflow);
}

template <class Operation>
Value comparison(Value a, Value b, Operation operation) {
  if (!a.is_number() || !b.is_number()) return first_unusable(a, b);
  if (a.is_integer() && b.is_integer()) return operation(a.integer(), b.integer());
  return operation(a.real(), b.real());
}

// The schema reader lets only integers be divided.
Value truncated_quotient(Value a, Value b) {
  if (!a.is_number() || !b.is_number()) return first_unusable(a, b);
  if (b.integer() == 0) return State::ZeroDivision;
  return b.integer() == -1 ? -a : Value(a.integer() / b.integer());
}

}  // namespace

Value::Value(const Scalar& value)
    : Value(value.kind() <= Scalar::Kind::Int ? Value(value.to<int64_t>()) : Value(value.real())) {}

const char* Value::fault() const {
  if (state_ == State::OutOfRange) return "has an index out of range";
  return state_ == State::Overflow ? "overflows int64" : "divides by zero";
}

std::string to_string(Value value) {
  if (value.is_absent()) return "None";
  return value.is_integer() ? concat(value.integer()) : concat(value.real());
}

Value operator-(Value a) { return Value(0) - a; }

Value operator+(Value a, Value b) {
  return arithmetic(a, b, [](auto x, auto y) { return x + y; });
}

Value operator-(Value a, Value b) {
  return arithmetic(a, b, [](auto x, auto y) { return x - y; });
}

Value operator*(Value a, Value b) {
  return arithmetic(a, b, [](auto x, auto y) { return x * y; });
}

Value operator/(Value a, Value b) {
  if (!a.is_number() || !b.is_number()) return first_unusable(a, b);
  return b.is_true() ? Value(a.real() / b.real()) : Value(State::ZeroDivision);
}

// Python's remainder has the sign of the divisor.
Value operator%(Value a, Value b) {
  if (!a.is_number() || !b.is_number()) return first_unusable(a, b);
  if (b.integer() == 0) return State::ZeroDivision;
  const int64_t rest = b.integer() == -1 ? 0 : a.integer() % b.integer();
  return rest != 0 && (rest < 0) != (b.integer() < 0) ? rest + b.integer() : rest;
}

Value floor_div(Value a, Value b) {
  return truncated_quotient(a, b) - (a % b != 0 && (a < 0) != (b < 0));
}

Value ceil_div(Value a, Value b) { return floor_div(a, b) + (a % b != 0); }

Value min(Value a, Value b) {
  return arithmetic(a, b, [](auto x, auto y) { return y < x ? y : x; });
}

Value max(Value a, Value b) {
  return arithmetic(a, b, [](auto x, auto y) { return y > x ? y : x; });
}

Value floor(Value a) {
  if (a.state() != State::Real) return a;
  const double whole = std::floor(a.real());
  return whole >= -0x1p63 && whole < 0x1p63 ? Value(static_cast<int64_t>(whole)) : State::Overflow;
}

Value prod(const std::optional<std::span<const int64_t>>& list) {
  if (!list) return {};
  Value product = 1;
  for (const int64_t each : *list) product = product * each;
  return product;
}

Value operator==(Value a, Value b) {
  return comparison(a, b, [](auto x, auto y) { return x == y; });
}

Value operator!=(Value a, Value b) { return !(a == b); }

Value operator<(Value a, Value b) {
  return comparison(a, b, [](auto x, auto y) { return x < y; });
}

Value operator<=(Value a, Value b) {
  return comparison(a, b, [](auto x, auto y) { return x <= y; });
}

}  // namespace opwright::contract
