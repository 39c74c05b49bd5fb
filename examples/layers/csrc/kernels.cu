// The CUDA kernels of the operators that work a row at a time.
#include "ops/quantize_rows.h"
#include "ops/rms_norm.h"
#include "ops/rms_norm_backward.h"
#include "ops/rotary_embedding_.h"
#include "ops/silu_and_mul.h"
#include "ops/silu_and_mul_backward.h"
#include "ops/write_cache_.h"

#include "quantize_rows.h"
#include "rms_norm.h"
#include "rotary_embedding.h"
#include "rows.cuh"
#include "silu_and_mul.h"
#include "write_cache.h"

namespace layers::kernels {

template <class T>
void rms_norm_cuda(cudaStream_t stream, const Tensor& x, const Tensor& weight, double eps,
                   const Tensor& result) {
  normalize<T>(OnCuda{stream}, x, weight, eps, result);
}

template <class T>
void rms_norm_backward_cuda(cudaStream_t stream, const Tensor& grad, const Tensor& x,
                            const Tensor& weight, double eps, const Tensor& grad_x,
                            const Tensor& grad_weight) {
  normalize_backward<T>(OnCuda{stream}, grad, x, weight, eps, grad_x, grad_weight);
}

template <class T>
void silu_and_mul_cuda(cudaStream_t stream, const Tensor& x, const Tensor& result) {
  gate<T>(OnCuda{stream}, x, result);
}

template <class T>
void silu_and_mul_backward_cuda(cudaStream_t stream, const Tensor& grad, const Tensor& x,
                                const Tensor& result) {
  gate_backward<T>(OnCuda{stream}, grad, x, result);
}

template <class T>
void rotary_embedding_cuda(cudaStream_t stream, const Tensor& positions, const Tensor& query,
                           const std::optional<Tensor>& key, const Tensor& cos_sin) {
  rotate<T>(OnCuda{stream}, positions, query, cos_sin);
  if (key) rotate<T>(OnCuda{stream}, positions, *key, cos_sin);
}

template <class T>
void quantize_rows_cuda(cudaStream_t stream, const Tensor& x, const Tensor& values,
                        const Tensor& scales) {
  quantize<T>(OnCuda{stream}, x, values, scales);
}

template <class T, class C>
void write_cache_cuda(cudaStream_t stream, const Tensor& cache, const Tensor& tokens,
                      const Tensor& slots) {
  store<T, C>(OnCuda{stream}, cache, tokens, slots);
}

}  // namespace layers::kernels
