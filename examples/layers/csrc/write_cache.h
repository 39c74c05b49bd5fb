// Scattering tokens into a paged cache, whose pages, slots and heads may have any strides.
#pragma once

#include "runners.h"

namespace layers::kernels {

template <class T, class C, class Run, class Team = typename Run::Team>
void store(Run run, const Tensor& cache, const Tensor& tokens, const Tensor& slots) {
  const auto pages = accessor<C, 4>(cache);
  const auto given = accessor<const T, 3>(tokens);
  const auto slot_of = accessor<const int64_t, 1>(slots);
  const int64_t page_size = cache.size(1);
  const int64_t heads = cache.size(2);
  const int64_t d = cache.size(3);
  run.rows(tokens.size(0) * heads, d, [=] OPWRIGHT_HOST_DEVICE(int64_t row, Team team) {
    const int64_t slot = slot_of(row / heads);
    if (slot < 0 || slot >= pages.size(0) * page_size) return;
    C* to = pages[slot / page_size][slot % page_size][row % heads].data();
    const T* from = given[row / heads][row % heads].data();
    for (int64_t i = team.first; i < d; i += Team::kStep) to[i] = from[i];
  });
}

}  // namespace layers::kernels
