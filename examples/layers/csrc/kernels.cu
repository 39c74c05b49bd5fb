// The CUDA kernels of the operators that are written once for both devices.
#include "api/functions.h"

#include "causal_conv.h"
#include "quantize_rows.h"
#include "rms_norm.h"
#include "roi_align.h"
#include "rotary_embedding.h"
#include "runners.cuh"
#include "scatter_max.h"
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

template <class T>
void roi_align_cuda(cudaStream_t stream, const Tensor& input, const Tensor& rois,
                    std::span<const int64_t> /*output_size*/, double spatial_scale,
                    int64_t sampling_ratio, bool aligned, const Tensor& result) {
  pool(OnCuda{stream}, input, regions<T>(rois, spatial_scale, sampling_ratio, aligned), result);
}

template <class T>
void roi_align_backward_cuda(cudaStream_t stream, const Tensor& grad, const Tensor& rois,
                             std::span<const int64_t> /*input_size*/, double spatial_scale,
                             int64_t sampling_ratio, bool aligned, const Tensor& result) {
  pool_backward(OnCuda{stream}, grad, regions<T>(rois, spatial_scale, sampling_ratio, aligned),
                result);
}

template <class T>
void scatter_max_cuda(cudaStream_t stream, const Tensor& src, const Tensor& index, int64_t /*dim*/,
                      int64_t size, const Tensor& values, const Tensor& arg, int64_t length,
                      int64_t inner) {
  find_maxima<T>(OnCuda{stream}, src, {index.data<int64_t>(), length, size, inner}, values, arg);
}

template <class T>
void scatter_max_backward_cuda(cudaStream_t stream, const Tensor& grad, const Tensor& index,
                               const Tensor& arg, int64_t /*dim*/, const Tensor& result,
                               int64_t length, int64_t size, int64_t inner) {
  maxima_backward<T>(OnCuda{stream}, grad, {index.data<int64_t>(), length, size, inner}, arg,
                     result);
}

template <class T, int64_t width, bool silu>
void causal_conv_cuda(cudaStream_t stream, const Tensor& x, const Tensor& weight,
                      const std::optional<Tensor>& bias, double dropout,
                      std::optional<Generator> generator, const Tensor& result) {
  convolve<T, width, silu>(OnCuda{stream}, x, weight, bias, dropout, generator, result);
}

}  // namespace layers::kernels
