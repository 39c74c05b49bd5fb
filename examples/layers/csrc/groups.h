// Where scatter_max sends each element. Every tensor is contiguous, and is taken as
// (outer, length, inner).
#pragma once

#include "api/tensor.h"

namespace layers::kernels {

struct Groups {
  // The position along the axis of the source's element number `i`.
  OPWRIGHT_HOST_DEVICE int64_t position(int64_t i) const { return i / inner % length; }

  // The number of the result's element that it goes to.
  OPWRIGHT_HOST_DEVICE int64_t target(int64_t i) const {
    return (i / inner / length * size + index[i]) * inner + i % inner;
  }

  // The number of the source's element at `position`, in line with the result's number `i`.
  OPWRIGHT_HOST_DEVICE int64_t source(int64_t i, int64_t position) const {
    return (i / inner / size * length + position) * inner + i % inner;
  }

  const int64_t* index;
  int64_t length, size, inner;
};

}  // namespace layers::kernels
