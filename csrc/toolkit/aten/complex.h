// c10::complex, which unlike the standard one works on a GPU.
#pragma once

#include <cmath>
#include <complex>
#include <ostream>

#include "opwright/core/numeric/host_device.h"

namespace opwright::aten {

template <class T>
class alignas(2 * sizeof(T)) complex {
 public:
  using value_type = T;

  OPWRIGHT_HOST_DEVICE constexpr complex(T real = 0, T imag = 0) : real_(real), imag_(imag) {}
  template <class U>
  OPWRIGHT_HOST_DEVICE constexpr explicit(sizeof(U) > sizeof(T)) complex(complex<U> other)
      : complex(static_cast<T>(other.real()), static_cast<T>(other.imag())) {}
  constexpr explicit complex(std::complex<T> other) : complex(other.real(), other.imag()) {}
  constexpr explicit operator std::complex<T>() const { return {real_, imag_}; }

  OPWRIGHT_HOST_DEVICE constexpr T real() const { return real_; }
  OPWRIGHT_HOST_DEVICE constexpr T imag() const { return imag_; }
  OPWRIGHT_HOST_DEVICE constexpr void real(T value) { real_ = value; }
  OPWRIGHT_HOST_DEVICE constexpr void imag(T value) { imag_ = value; }

  OPWRIGHT_HOST_DEVICE friend constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator-(complex a) {
    return {-a.real_, -a.imag_};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator-(complex a, complex b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  // Smith's method, which squares nothing and so overflows only where the quotient does.
  OPWRIGHT_HOST_DEVICE friend complex operator/(complex a, complex b) {
    if (b == complex()) return a / T{0};
    const bool is_steep = !(std::fabs(b.real_) >= std::fabs(b.imag_));
    const T larger = is_steep ? b.imag_ : b.real_;
    const T smaller = is_steep ? b.real_ : b.imag_;
    const T slope = smaller / larger;
    const complex turned = is_steep ? complex(a.real_ * slope + a.imag_, a.imag_ * slope - a.real_)
                                    : complex(a.real_ + a.imag_ * slope, a.imag_ - a.real_ * slope);
    return turned * (1 / (larger + smaller * slope));
  }

  // A real number has no imaginary part, not even a zero that would change a sign or give a NaN.
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator+(complex a, T b) {
    return {a.real_ + b, a.imag_};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator+(T a, complex b) { return b + a; }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator-(T a, complex b) { return -b + a; }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator*(complex a, T b) {
    return {a.real_ * b, a.imag_ * b};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator*(T a, complex b) { return b * a; }
  OPWRIGHT_HOST_DEVICE friend constexpr complex operator/(complex a, T b) {
    return {a.real_ / b, a.imag_ / b};
  }

  OPWRIGHT_HOST_DEVICE constexpr complex& operator+=(auto b) { return *this = complex(*this + b); }
  OPWRIGHT_HOST_DEVICE constexpr complex& operator-=(auto b) { return *this = complex(*this - b); }
  OPWRIGHT_HOST_DEVICE constexpr complex& operator*=(auto b) { return *this = complex(*this * b); }
  OPWRIGHT_HOST_DEVICE complex& operator/=(auto b) { return *this = complex(*this / b); }

  friend std::ostream& operator<<(std::ostream& text, complex value) {
    return text << std::complex<T>(value);
  }

 private:
  T real_, imag_;
};

}  // namespace opwright::aten

// NOLINTBEGIN(bugprone-std-namespace-modification): kernels call these by ATen's spelling
namespace std {

template <class T>
OPWRIGHT_HOST_DEVICE T abs(const opwright::aten::complex<T>& value) {
  return std::hypot(value.real(), value.imag());
}

template <class T>
OPWRIGHT_HOST_DEVICE constexpr opwright::aten::complex<T> conj(
    const opwright::aten::complex<T>& value) {
  return {value.real(), -value.imag()};
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
