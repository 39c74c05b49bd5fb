// The scalar functions of the elementwise operators.
#pragma once

#include "ops/softsign.h"

namespace kernel_lab::kernels {

template <class T>
OPWRIGHT_HOST_DEVICE inline T softsign(T x) {
  return x / (1 + (x < 0 ? -x : x));
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T axpy(T self, T x, T alpha) {
  return self + alpha * x;
}

OPWRIGHT_HOST_DEVICE inline bool exceeds(float x, int16_t limit, bool mask, double margin) {
  return mask && x > limit + margin;
}

}  // namespace kernel_lab::kernels
