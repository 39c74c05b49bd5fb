// Each operator is written once, for a runner that is `OnCpu` or `OnCuda` (runners.cuh).
//
// `run.each(count, cost, body)` calls `body(i)`, where `cost` is about how many elements one call
// reads. `run.rows(rows, columns, body)` calls `body(row, team)`: the columns `first`,
// `first + kStep`, ... are this member's, and `reduce` combines a value across the team.
#pragma once

#include <cstdint>

#include "api/tensor.h"
#include "opwright/toolkit/atomics.h"

namespace layers::kernels {

inline int64_t count_rows(const Tensor& x) {
  int64_t rows = 1;
  for (int64_t d = 0; d + 1 < x.dim(); ++d) rows *= x.size(d);
  return rows;
}

struct OnCpu {
  struct Team {
    static constexpr int64_t first = 0;
    static constexpr int64_t kStep = 1;

    template <class T, class Combine>
    static T reduce(T value, Combine /*combine*/) {
      return value;
    }
  };

  template <class Body>
  void each(int64_t count, int64_t cost, const Body& body) const {
    constexpr int64_t kElementsPerThread = 1 << 15;
    parallel_for(0, count, 1 + kElementsPerThread / (cost + 1), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) body(i);
    });
  }

  template <class Body>
  void rows(int64_t rows, int64_t columns, const Body& body) const {
    each(rows, columns, [&](int64_t row) { body(row, Team{}); });
  }
};

}  // namespace layers::kernels
