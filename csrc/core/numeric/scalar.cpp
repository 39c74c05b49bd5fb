#include "opwright/core/numeric/scalar.h"

#include <cmath>
#include <limits>
#include <utility>

#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/visit.h"

namespace opwright {
namespace {

template <class T>
constexpr bool kIsInteger = is_integer(kScalarTypeOf<T>);

template <class T>
bool fits(std::integral auto value) {
  return std::in_range<T>(value);
}

template <class T>
bool fits(double value) {
  using Limits = std::numeric_limits<T>;
  return std::trunc(value) >= static_cast<double>(Limits::min()) &&
         value < std::ldexp(1.0, Limits::digits);
}

[[noreturn]] void fail_to_fit(const Scalar& value, ScalarType type) {
  fail(ErrorKind::Overflow, "value ", value, " does not fit in ", type);
}

template <class T, class From>
T narrow(From value, const Scalar& origin) {
  if constexpr (kIsInteger<T>) {
    if (!fits<T>(value)) fail_to_fit(origin, kScalarTypeOf<T>);
  }
  return convert<T>(value);
}

}  // namespace

template <class T>
T Scalar::to() const {
  constexpr ScalarType kType = kScalarTypeOf<T>;
  if (kind_ == Kind::Bool || kind_ == Kind::Int) {
    return narrow<T>(static_cast<int64_t>(bits_), *this);
  }
  if (kind_ == Kind::UInt) return narrow<T>(bits_, *this);
  // Just below int64's range, the nearest double would fit although the integer does not.
  if (kind_ == Kind::HugeInt && kIsInteger<T>) fail_to_fit(*this, kType);
  if constexpr (is_complex(kType) || kType == kBool) {
    return convert<T>(Complex<double>{real_, imag_});
  } else {
    if (imag_ != 0) fail(ErrorKind::Type, "complex value ", *this, " cannot be stored as ", kType);
    return narrow<T>(real_, *this);
  }
}

#define OPWRIGHT_INSTANTIATE(T, name) template T Scalar::to<T>() const;
OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_INSTANTIATE)
#undef OPWRIGHT_INSTANTIATE

Scalar Scalar::load(ScalarType type, const void* element) {
  return visit(type, [&]<class T>(Tag<T>) -> Scalar {
    const T value = opwright::load<T>(static_cast<const T*>(element));
    if constexpr (std::integral<T>) {
      return value;
    } else if constexpr (is_complex(kScalarTypeOf<T>)) {
      return complex(value.real, value.imag);
    } else {
      return convert<double>(value);
    }
  });
}

void Scalar::store(ScalarType type, void* element) const {
  visit(type, [&]<class T>(Tag<T>) { *static_cast<T*>(element) = to<T>(); });
}

ScalarType Scalar::natural_type() const {
  if (kind_ == Kind::Bool) return kBool;
  if (kind_ == Kind::Float) return kFloat32;
  return kind_ == Kind::Complex ? kComplex64 : kInt64;
}

std::string to_string(const Scalar& value) {
  switch (value.kind()) {
    case Scalar::Kind::Bool:
      return concat(value.to<bool>());
    case Scalar::Kind::Int:
      return concat(value.to<int64_t>());
    case Scalar::Kind::UInt:
      return concat(value.to<uint64_t>());
    case Scalar::Kind::Complex:
      return concat("(", value.real(), std::signbit(value.imag()) ? "" : "+", value.imag(), "j)");
    default:
      return concat(value.real());
  }
}

}  // namespace opwright
