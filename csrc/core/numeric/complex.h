// A complex number with the layout of std::complex, light to include and usable on the device.
#pragma once

#include "opwright/core/numeric/host_device.h"
#include "opwright/core/platform/target.h"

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
#if defined(OPWRIGHT_FUSES_UNASKED) && !defined(__CUDACC__)
    const auto product = [](T x, T y) { return __builtin_assoc_barrier(x * y); };
#else
    const auto product = [](T x, T y) { return x * y; };
#endif
    return {product(a.real, b.real) - product(a.imag, b.imag),
            product(a.real, b.imag) + product(a.imag, b.real)};
  }
};

template <class T>
inline constexpr bool is_complex_v = false;
template <class T>
inline constexpr bool is_complex_v<Complex<T>> = true;

}  // namespace opwright
