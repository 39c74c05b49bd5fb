// Each operator is a function of one row, written once for the CPU and CUDA. It is run by a team:
// the row's columns `first`, `first + kStep`, ... are this member's, and `reduce` combines a value
// across all members. On the CPU a team is one thread; on CUDA it is a warp (rows.cuh).
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "api/tensor.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/parallel.h"

namespace layers::kernels {

// The type that elements of type T are computed in.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

struct Sum {
  template <class T>
  OPWRIGHT_HOST_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

inline int64_t count_rows(const Tensor& x) {
  int64_t rows = 1;
  for (int64_t d = 0; d + 1 < x.dim(); ++d) rows *= x.size(d);
  return rows;
}

struct OneThread {
  static constexpr int64_t first = 0;
  static constexpr int64_t kStep = 1;

  template <class T, class Combine>
  static T reduce(T value, Combine /*combine*/) {
    return value;
  }
};

// Calls `body(row, team)` for each row, on several threads when there is enough work.
struct OnCpu {
  template <class Body>
  void operator()(int64_t rows, int64_t columns, const Body& body) const {
    constexpr int64_t kElementsPerThread = 1 << 15;
    parallel_for(0, rows, 1 + kElementsPerThread / (columns + 1), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) body(row, OneThread{});
    });
  }
};

}  // namespace layers::kernels
