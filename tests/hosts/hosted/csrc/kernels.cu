#include "ops/previous_product.h"
#include "ops/reversed_product.h"

namespace hosted::kernels {

__global__ void multiply(const float* a, const float* b, float* result) {
  result[threadIdx.x] = a[threadIdx.x] * b[threadIdx.x];
}

__global__ void reverse(const float* x, float* result) {
  result[threadIdx.x] = x[blockDim.x - 1 - threadIdx.x];
}

void reversed_product(cudaStream_t stream, const Tensor& a, const Tensor& b, const Tensor& result) {
  const Tensor products = empty({3}, kFloat32);
  multiply<<<1, 3, 0, stream>>>(a.data<float>(), b.data<float>(), products.data<float>());
  reverse<<<1, 3, 0, stream>>>(products.data<float>(), result.data<float>());
}

void previous_product(cudaStream_t stream, const Tensor& a, const Tensor& b, const Tensor& result) {
  for (int i = 0; i < 2; ++i) {
    OPWRIGHT_CHECK(reinterpret_cast<uintptr_t>(empty({3}, kFloat32).data_ptr()) % 256 == 0);
  }
  static Tensor workspace;
  if (workspace.defined()) {
    copy(result, workspace);
  } else {
    workspace = empty({3}, kFloat32);
  }
  multiply<<<1, 3, 0, stream>>>(a.data<float>(), b.data<float>(), workspace.data<float>());
}

}  // namespace hosted::kernels
