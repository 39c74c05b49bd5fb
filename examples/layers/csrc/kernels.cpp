// The CPU kernels of the operators that are written once for both devices.
#include "api/functions.h"

#include "causal_conv.h"
#include "quantize_rows.h"
#include "rms_norm.h"
#include "roi_align.h"
#include "rotary_embedding.h"
#include "scatter_max.h"
#include "silu_and_mul.h"
#include "write_cache.h"

namespace layers::kernels {
namespace {

template <class T>
void check_images(const Tensor& rois, int64_t count) {
  const auto rows = accessor<const T, 2>(rois);
  for (int64_t k = 0; k < rows.size(0); ++k) {
    const double image = rows(k, 0);
    OPWRIGHT_CHECK(image >= 0 && image < count, "image ", image, " is outside a batch of ", count);
  }
}

}  // namespace

template <class T>
void rms_norm_cpu(const Tensor& x, const Tensor& weight, double eps, const Tensor& result) {
  normalize<T>(OnCpu{}, x, weight, eps, result);
}

template <class T>
void rms_norm_backward_cpu(const Tensor& grad, const Tensor& x, const Tensor& weight, double eps,
                           const Tensor& grad_x, const Tensor& grad_weight) {
  normalize_backward<T>(OnCpu{}, grad, x, weight, eps, grad_x, grad_weight);
}

template <class T>
void silu_and_mul_cpu(const Tensor& x, const Tensor& result) {
  gate<T>(OnCpu{}, x, result);
}

template <class T>
void silu_and_mul_backward_cpu(const Tensor& grad, const Tensor& x, const Tensor& result) {
  gate_backward<T>(OnCpu{}, grad, x, result);
}

template <class T>
void rotary_embedding_cpu(const Tensor& positions, const Tensor& query,
                          const std::optional<Tensor>& key, const Tensor& cos_sin) {
  for (const int64_t position : std::span(positions.data<int64_t>(), positions.numel())) {
    OPWRIGHT_CHECK(position >= 0 && position < cos_sin.size(0), "position ", position,
                   " is outside a table of ", cos_sin.size(0));
  }
  rotate<T>(OnCpu{}, positions, query, cos_sin);
  if (key) rotate<T>(OnCpu{}, positions, *key, cos_sin);
}

template <class T>
void quantize_rows_cpu(const Tensor& x, const Tensor& values, const Tensor& scales) {
  quantize<T>(OnCpu{}, x, values, scales);
}

template <class T, class C>
void write_cache_cpu(const Tensor& cache, const Tensor& tokens, const Tensor& slots) {
  const int64_t capacity = cache.size(0) * cache.size(1);
  for (const int64_t slot : std::span(slots.data<int64_t>(), slots.numel())) {
    OPWRIGHT_CHECK(slot < capacity, "slot ", slot, " is outside a cache of ", capacity);
  }
  store<T, C>(OnCpu{}, cache, tokens, slots);
}

template <class T>
void roi_align_cpu(const Tensor& input, const Tensor& rois,
                   std::span<const int64_t> /*output_size*/, double spatial_scale,
                   int64_t sampling_ratio, bool aligned, const Tensor& result) {
  check_images<T>(rois, input.size(0));
  pool(OnCpu{}, input, regions<T>(rois, spatial_scale, sampling_ratio, aligned), result);
}

template <class T>
void roi_align_backward_cpu(const Tensor& grad, const Tensor& rois,
                            std::span<const int64_t> /*input_size*/, double spatial_scale,
                            int64_t sampling_ratio, bool aligned, const Tensor& result) {
  check_images<T>(rois, result.size(0));
  pool_backward(OnCpu{}, grad, regions<T>(rois, spatial_scale, sampling_ratio, aligned), result);
}

template <class T>
void scatter_max_cpu(const Tensor& src, const Tensor& index, int64_t /*dim*/, int64_t size,
                     const Tensor& values, const Tensor& arg, int64_t length, int64_t inner) {
  for (const int64_t group : std::span(index.data<int64_t>(), index.numel())) {
    OPWRIGHT_CHECK(group >= 0 && group < size, "index ", group, " is outside a size of ", size);
  }
  find_maxima<T>(OnCpu{}, src, {index.data<int64_t>(), length, size, inner}, values, arg);
}

template <class T>
void scatter_max_backward_cpu(const Tensor& grad, const Tensor& index, const Tensor& arg,
                              int64_t /*dim*/, const Tensor& result, int64_t length, int64_t size,
                              int64_t inner) {
  maxima_backward<T>(OnCpu{}, grad, {index.data<int64_t>(), length, size, inner}, arg, result);
}

template <class T, int64_t width, bool silu>
void causal_conv_cpu(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
                     double dropout, std::optional<Generator> generator, const Tensor& result) {
  convolve<T, width, silu>(OnCpu{}, x, weight, bias, dropout, generator, result);
}

}  // namespace layers::kernels
