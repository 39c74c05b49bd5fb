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

}  // namespace traced::kernels
