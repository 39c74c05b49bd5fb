#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/detail/IndexUtils.cuh>

#include "ops/binned.h"

namespace {

using Bins = at::cuda::detail::TensorInfo<int64_t, int>;

// The rows of `found` get each bin's sum, its sum again, and its greatest value.
template <class T>
__global__ void bin(at::PackedTensorAccessor32<T, 1, at::RestrictPtrTraits> values, Bins bins,
                    at::PackedTensorAccessor64<T, 2> found) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= values.size(0)) return;
  const int64_t to = bins.data[at::cuda::detail::IndexToOffset<int64_t, int, -1>::get(i, bins)];
  gpuAtomicAdd(&found[0][to], values[i]);
  atomicAdd(&found[1][to], __ldg(&values[i]));
  gpuAtomicMax(&found[2][to], values[i]);
}

at::Tensor launch(const at::Tensor& values, const at::Tensor& bins, int64_t count) {
  const at::cuda::OptionalCUDAGuard guard(at::device_of(values));
  at::Tensor found = at::zeros({3, count}, values.options());
  const int64_t threads = at::cuda::getCurrentDeviceProperties()->maxThreadsPerBlock / 8;
  AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, values.scalar_type(), "binned", [&] {
    bin<scalar_t>
        <<<at::ceil_div(values.numel(), threads), threads, 0, at::cuda::getCurrentCUDAStream()>>>(
            values.packed_accessor32<scalar_t, 1, at::RestrictPtrTraits>(),
            at::cuda::detail::getTensorInfo<int64_t, int>(bins),
            found.packed_accessor64<scalar_t, 2>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return found;
}

}  // namespace

port::Tensor port::kernels::binned(cudaStream_t /*stream*/, const Tensor& values,
                                   const Tensor& bins, int64_t count) {
  return ::launch(values, bins, count);
}
