// Runs a function of one row (see rows.h) with a warp for each row.
#pragma once

#include <cuda_runtime.h>

#include "rows.h"

namespace layers::kernels {

struct Warp {
  int64_t first;
  static constexpr int kStep = 32;

  template <class T, class Combine>
  __device__ static T reduce(T value, Combine combine) {
    for (int distance = kStep / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(0xffffffffU, value, distance));
    }
    return value;
  }
};

constexpr int kWarpsPerBlock = 4;

template <class Body>
__global__ void each_row(int64_t rows, Body body) {
  const int64_t row = static_cast<int64_t>(blockIdx.x) * kWarpsPerBlock + threadIdx.x / Warp::kStep;
  if (row < rows) body(row, Warp{threadIdx.x % Warp::kStep});
}

struct OnCuda {
  cudaStream_t stream;

  template <class Body>
  void operator()(int64_t rows, int64_t /*columns*/, const Body& body) const {
    if (rows == 0) return;
    const auto blocks = static_cast<unsigned>((rows + kWarpsPerBlock - 1) / kWarpsPerBlock);
    each_row<<<blocks, kWarpsPerBlock * Warp::kStep, 0, stream>>>(rows, body);
  }
};

}  // namespace layers::kernels
