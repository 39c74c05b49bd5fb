// The toolkit's part for `.cu` files.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/integers.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/tensor/tensor_base.h"
#include "opwright/cuda/launch.h"
#include "opwright/cuda/properties.h"
#include "opwright/toolkit/atomics.h"
#include "opwright/toolkit/reductions.cuh"

namespace opwright::detail {

inline constexpr int kGridStrideThreads = 256;

template <class Body>
__global__ void __launch_bounds__(kGridStrideThreads)
    grid_stride_kernel(int64_t count, const Body body) {
  const int64_t threads = int64_t{gridDim.x} * kGridStrideThreads;
  const int64_t first = int64_t{blockIdx.x} * kGridStrideThreads + threadIdx.x;
  for (int64_t i = first; i < count; i += threads) body(i);
}

}  // namespace opwright::detail

namespace opwright::toolkit {

using cuda::device_properties;
using cuda::DeviceProperties;

// The type that CUDA's intrinsics and libraries know T as.
template <class T>
using cuda_t =
    std::conditional_t<std::is_same_v<T, Half>, __half,
                       std::conditional_t<std::is_same_v<T, BFloat16>, __nv_bfloat16, T>>;

template <class T>
cuda_t<T>* cuda_data(const TensorBase& tensor) {
  return reinterpret_cast<cuda_t<T>*>(tensor.data<T>());
}

// Calls `body(i)` on the current device for each i below `count`, which may be zero.
template <class Body>
void for_each_index(cudaStream_t stream, int64_t count, const Body& body) {
  if (count <= 0) return;
  // Enough to keep every multiprocessor full, and to even out their last turns.
  constexpr int64_t kBlocksPerMultiprocessor = 16;
  const int64_t most = kBlocksPerMultiprocessor * device_properties().multiprocessor_count;
  const int64_t wanted = detail::ceil_div(count, detail::kGridStrideThreads);
  const auto blocks = static_cast<unsigned>(wanted < most ? wanted : most);
  detail::grid_stride_kernel<<<blocks, detail::kGridStrideThreads, 0, stream>>>(count, body);
}

}  // namespace opwright::toolkit

// Whoever includes this has them unqualified.
namespace opwright {
using toolkit::cuda_data, toolkit::cuda_t, toolkit::device_properties, toolkit::DeviceProperties,
    toolkit::for_each_index;
}  // namespace opwright
