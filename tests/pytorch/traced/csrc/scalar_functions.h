// The scalar functions of the elementwise operators.
#pragma once

#include <cmath>

#include "opwright/core/numeric/host_device.h"

namespace traced::kernels {

template <class T>
OPWRIGHT_HOST_DEVICE inline T exponential(T x) {
  return std::exp(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T add(T a, T b) {
  return a + b;
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T hypotenuse(T a, T b) {
  return std::sqrt(a * a + b * b);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T larger(T a, T b) {
  return a >= b ? a : b;
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T product(T a, T b) {
  return a * b;
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T squared(T x) {
  return x * x;
}

}  // namespace traced::kernels
