// The greatest element of each group along one axis, and its gradient, on CUDA.
#include "ops/scatter_max.h"

#include <cstdio>

#include "groups.h"
#include "ops/scatter_max_backward.h"
#include "opwright/toolkit/atomics.h"
#include "opwright/toolkit/cuda.cuh"

namespace layers::kernels {
namespace {

// A kernel cannot throw. It traps, and the next call that waits for the device raises.
__device__ int64_t checked_target(const Groups& groups, int64_t i) {
  if (const int64_t group = groups.index[i]; group < 0 || group >= groups.size) {
    printf("scatter_max(): index %lld is outside a size of %lld\n", static_cast<long long>(group),
           static_cast<long long>(groups.size));
    __trap();
  }
  return groups.target(i);
}

}  // namespace

// The greatest value is found first and then its first position, so the order in which threads
// arrive changes nothing.
template <class T>
void scatter_max_cuda(cudaStream_t stream, const Tensor& src, const Tensor& index, int64_t /*dim*/,
                      int64_t size, const Tensor& values, const Tensor& arg, int64_t length,
                      int64_t inner) {
  const Groups groups{index.data<int64_t>(), length, size, inner};
  const T* in = src.data<T>();
  T* greatest = values.data<T>();
  int64_t* first = arg.data<int64_t>();
  fill(values, -INFINITY);
  fill(arg, length);
  for_each_index(stream, src.numel(), [=] __device__(int64_t i) {
    atomic_max(greatest + checked_target(groups, i), in[i]);
  });
  for_each_index(stream, src.numel(), [=] __device__(int64_t i) {
    const int64_t to = groups.target(i);
    if (in[i] == greatest[to] || in[i] != in[i]) atomic_min(first + to, groups.position(i));
  });
  for_each_index(stream, values.numel(), [=] __device__(int64_t i) {
    greatest[i] = first[i] < length ? in[groups.source(i, first[i])] : T(0);
  });
}

template <class T>
void scatter_max_backward_cuda(cudaStream_t stream, const Tensor& grad, const Tensor& index,
                               const Tensor& arg, int64_t /*dim*/, const Tensor& result,
                               int64_t length, int64_t size, int64_t inner) {
  const Groups groups{index.data<int64_t>(), length, size, inner};
  const T* given = grad.data<T>();
  const int64_t* first = arg.data<int64_t>();
  T* out = result.data<T>();
  for_each_index(stream, result.numel(), [=] __device__(int64_t i) {
    const int64_t to = checked_target(groups, i);
    out[i] = first[to] == groups.position(i) ? given[to] : T(0);
  });
}

}  // namespace layers::kernels
