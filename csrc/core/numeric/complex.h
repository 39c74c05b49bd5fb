// A complex number with the layout of std::complex, light to include and usable on the device.
#pragma once

#include "opwright/core/numeric/host_device.h"

namespace opwright {

template <class T>
struct Complex {
  using value_type = T;

  T real;
  T imag;

  OPWRIGHT_HOST_DEVICE friend constexpr bool operator==(Complex a, Complex b) {
    return a.real == b.real && a.imag == b.imag;
  }
  OPWRIGHT_HOST_DEVICE friend constexpr Complex operator-(Complex a) { return {-a.real, -a.imag}; }
  OPWRIGHT_HOST_DEVICE friend constexpr Complex operator+(Complex a, Complex b) {
    return {a.real + b.real, a.imag + b.imag};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr Complex operator-(Complex a, Complex b) {
    return {a.real - b.real, a.imag - b.imag};
  }
  OPWRIGHT_HOST_DEVICE friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
};

template <class T>
inline constexpr bool is_complex_v = false;
template <class T>
inline constexpr bool is_complex_v<Complex<T>> = true;

}  // namespace opwright
