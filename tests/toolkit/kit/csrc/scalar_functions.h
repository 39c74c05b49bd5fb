#pragma once

#include "api/tensor.h"

namespace kit::kernels {

template <class T>
OPWRIGHT_HOST_DEVICE inline T exp(T x) {
  return math::exp(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T expm1(T x) {
  return math::expm1(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T log(T x) {
  return math::log(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T log1p(T x) {
  return math::log1p(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T tanh(T x) {
  return math::tanh(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T erf(T x) {
  return math::erf(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T sigmoid(T x) {
  return math::sigmoid(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T rsqrt(T x) {
  return math::rsqrt(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T sin(T x) {
  return math::sin(x);
}

template <class T>
OPWRIGHT_HOST_DEVICE inline T cos(T x) {
  return math::cos(x);
}

}  // namespace kit::kernels
