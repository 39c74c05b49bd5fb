#include "ops/doubled_often.h"
#include "ops/gain.h"
#include "ops/gain_.h"
#include "ops/sevens.h"

namespace visitor::kernels {
namespace {

// One block, so that the kernel is slow enough for a missing wait to show.
constexpr int kThreads = 256;

template <class T>
__global__ void scale(const T* x, float by, T* result, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += kThreads) {
    result[i] = T(by * static_cast<float>(x[i]));
  }
}

__global__ void fill(float* result, int64_t count) {
  for (int64_t i = threadIdx.x; i < count; i += kThreads) result[i] = 7;
}

}  // namespace

template <class T>
void gain_cuda(cudaStream_t stream, const Tensor& x, double by, const Tensor& result) {
  scale<<<1, kThreads, 0, stream>>>(x.data<T>(), static_cast<float>(by), result.data<T>(),
                                    x.numel());
}

void gain_in_place_cuda(cudaStream_t stream, const Tensor& x, double by) {
  gain_cuda<float>(stream, x, by, x);
}

void sevens_cuda(cudaStream_t stream, int64_t count, std::optional<Device> /*device*/,
                 const Tensor& result) {
  fill<<<1, kThreads, 0, stream>>>(result.data<float>(), count);
}

void doubled_often_cuda(cudaStream_t stream, const Tensor& x, int64_t times, const Tensor& result) {
  Tensor last = x;
  for (int64_t i = 0; i < times; ++i) {
    const Tensor next = empty_like(x);
    gain_cuda<float>(stream, last, 2, next);
    last = next;
  }
  gain_cuda<float>(stream, last, 1, result);
}

}  // namespace visitor::kernels
