// The CPU kernels of the operators that work a row at a time.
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
#include "silu_and_mul.h"
#include "write_cache.h"

namespace layers::kernels {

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

}  // namespace layers::kernels
