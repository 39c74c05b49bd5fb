// Scattering tokens into a paged cache, whose pages, slots and heads may have any strides.
#pragma once

#include "rows.h"

namespace layers::kernels {

template <class T, class C>
struct StoreHead {
  C* cache;
  const T* tokens;
  const int64_t* slots;
  int64_t capacity, page_size, heads, d;
  int64_t page_stride, slot_stride, head_stride, token_stride;

  template <class Team>
  OPWRIGHT_HOST_DEVICE void operator()(int64_t row, Team team) const {
    const int64_t token = row / heads;
    const int64_t head = row % heads;
    const int64_t slot = slots[token];
    if (slot < 0 || slot >= capacity) return;
    C* to = cache + slot / page_size * page_stride + slot % page_size * slot_stride +
            head * head_stride;
    const T* from = tokens + token * token_stride + head * d;
    for (int64_t i = team.first; i < d; i += Team::kStep) to[i] = from[i];
  }
};

template <class T, class C, class Run>
void store(Run run, const Tensor& cache, const Tensor& tokens, const Tensor& slots) {
  run(tokens.size(0) * tokens.size(1), tokens.size(2),
      StoreHead<T, C>{cache.data<C>(), tokens.data<T>(), slots.data<int64_t>(),
                      cache.size(0) * cache.size(1), cache.size(1), cache.size(2), cache.size(3),
                      cache.stride(0), cache.stride(1), cache.stride(2), tokens.stride(0)});
}

}  // namespace layers::kernels
