// A number that remembers which kind it is.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include "opwright/core/numeric/scalar_type.h"

namespace opwright {

class Scalar {
 public:
  // UInt is above int64's range. HugeInt is beyond both, and is held as the nearest double.
  enum class Kind : uint8_t { Bool, Int, UInt, HugeInt, Float, Complex };

  constexpr Scalar() = default;
  template <std::integral T>
  constexpr Scalar(T value)
      : kind_(kind_of(value)),
        bits_(static_cast<uint64_t>(value)),
        real_(static_cast<double>(value)) {}
  constexpr Scalar(double value) : Scalar(Kind::Float, value, 0) {}
  static constexpr Scalar complex(double real, double imag) { return {Kind::Complex, real, imag}; }
  static constexpr Scalar huge_integer(double value) { return {Kind::HugeInt, value, 0}; }

  // The element of a castable dtype at `element`.
  static Scalar load(ScalarType type, const void* element);

  constexpr Kind kind() const { return kind_; }
  constexpr double real() const { return real_; }
  constexpr double imag() const { return imag_; }

  // The dtype that a tensor of this value gets when none is asked for.
  ScalarType natural_type() const;

  // Writes the value as one element. Unlike a cast it refuses to lose anything but precision: a
  // value outside an integer type's range, or an imaginary part.
  void store(ScalarType type, void* element) const;

  // The same, returned as a C++ type. Defined for the type of every castable dtype.
  template <class T>
  T to() const;

 private:
  constexpr Scalar(Kind kind, double real, double imag) : kind_(kind), real_(real), imag_(imag) {}

  template <class T>
  static constexpr Kind kind_of(T value) {
    if constexpr (std::same_as<T, bool>) return Kind::Bool;
    return value > T{0} && static_cast<int64_t>(value) < 0 ? Kind::UInt : Kind::Int;
  }

  Kind kind_ = Kind::Int;
  uint64_t bits_ = 0;
  double real_ = 0;
  double imag_ = 0;
};

std::string to_string(const Scalar& value);

}  // namespace opwright
