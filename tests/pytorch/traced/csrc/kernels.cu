// A CUDA kernel that can be told to disagree with the CPU's, or to skip an element.
#include "ops/faulty.h"

namespace traced::kernels {

template <class T>
__global__ void copy_rows(const T* x, int64_t row_stride, int64_t column_stride, T error,
                          bool skips, T* result) {
  if (skips && threadIdx.x == 0) return;
  result[blockIdx.x * blockDim.x + threadIdx.x] =
      x[blockIdx.x * row_stride + threadIdx.x * column_stride] + error;
}

template <class T>
void faulty_cuda(cudaStream_t stream, const Tensor& x, std::string_view fault,
                 const Tensor& result) {
  const T error = fault == "cuda differs" ? T{1} / 64 : T{0};
  copy_rows<<<static_cast<unsigned>(x.size(0)), static_cast<unsigned>(x.size(1)), 0, stream>>>(
      x.data<T>(), x.stride(0), x.stride(1), error, fault == "cuda skips", result.data<T>());
}

}  // namespace traced::kernels
