// The runner (see runners.h) for CUDA, whose teams are warps.
#pragma once

#include "opwright/toolkit/cuda.cuh"
#include "runners.h"

namespace layers::kernels {

struct OnCuda {
  struct Team {
    int64_t first;
    static constexpr int kStep = 32;

    template <class T, class Combine>
    __device__ static T reduce(T value, Combine combine) {
      return warp_reduce(value, combine);
    }
  };

  template <class Body>
  void each(int64_t count, int64_t /*cost*/, const Body& body) const {
    for_each_index(stream, count, body);
  }

  // Neighbouring indices go to neighbouring threads, so each row has one whole warp.
  template <class Body>
  void rows(int64_t rows, int64_t /*columns*/, const Body& body) const {
    for_each_index(stream, rows * Team::kStep,
                   [=] __device__(int64_t i) { body(i / Team::kStep, Team{i % Team::kStep}); });
  }

  cudaStream_t stream;
};

}  // namespace layers::kernels
