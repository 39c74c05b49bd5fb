// Combining a value from each thread of a warp or a block. Every thread must take part, and all get
// the same result. The value may be of any plain type, such as a number with its position.
#pragma once

#include <cuda_runtime.h>

#include <cstring>

#include "opwright/toolkit/combine.h"

namespace opwright::detail {

inline constexpr int kWarpSize = 32;

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

__device__ inline int threads_in_block() {
  return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}

template <class T>
__device__ T from_lane(unsigned mask, T value, int lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) word = __shfl_sync(mask, word, lane);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

}  // namespace opwright::detail

namespace opwright::toolkit {

// `combine` is associative and commutative.
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  using detail::kWarpSize;
  const int lane = detail::thread_in_block() % kWarpSize;
  // The last warp of a block may be short.
  const int lanes = min(kWarpSize, detail::threads_in_block() - (detail::thread_in_block() - lane));
  const unsigned mask = ~0U >> (kWarpSize - lanes);
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    const bool has_partner = lane + distance < lanes;
    const T other = detail::from_lane(mask, value, has_partner ? lane + distance : lane);
    if (has_partner) value = combine(value, other);
  }
  return detail::from_lane(mask, value, 0);
}

template <class T, class Combine>
__device__ T block_reduce(T value, Combine combine) {
  using detail::kWarpSize;
  // Bytes, because shared memory runs no constructor.
  __shared__ __align__(16) unsigned char of_warp[kWarpSize][sizeof(T)];
  const auto result_of = [&](int warp) {
    T result = value;
    memcpy(static_cast<void*>(&result), of_warp[warp], sizeof(T));
    return result;
  };
  value = toolkit::warp_reduce(value, combine);
  const int thread = detail::thread_in_block();
  if (thread % kWarpSize == 0) memcpy(of_warp[thread / kWarpSize], &value, sizeof(T));
  __syncthreads();
  value = result_of(0);
  for (int warp = 1; warp * kWarpSize < detail::threads_in_block(); ++warp) {
    value = combine(value, result_of(warp));
  }
  __syncthreads();  // or the next call could overwrite what a slow thread has yet to read
  return value;
}

}  // namespace opwright::toolkit

// Whoever includes this has them unqualified.
namespace opwright {
using toolkit::block_reduce, toolkit::warp_reduce;
}  // namespace opwright
