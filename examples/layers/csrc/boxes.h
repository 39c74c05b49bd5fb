// The comparisons that non-maximum suppression is made of.
#pragma once

#include "api/tensor.h"

namespace layers::kernels {

// Higher scores first, then NaNs, with ties in index order: a total order, whatever the scores.
template <class T>
OPWRIGHT_HOST_DEVICE bool ranks_before(const T* scores, int64_t a, int64_t b) {
  if (std::isnan(scores[a]) != std::isnan(scores[b])) return std::isnan(scores[b]);
  return scores[a] > scores[b] || (!(scores[a] < scores[b]) && a < b);
}

template <class T>
OPWRIGHT_HOST_DEVICE T intersection_over_union(const T* a, const T* b) {
  const T width = std::fmax(T{0}, std::fmin(a[2], b[2]) - std::fmax(a[0], b[0]));
  const T height = std::fmax(T{0}, std::fmin(a[3], b[3]) - std::fmax(a[1], b[1]));
  const T areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
  return width * height / (areas - width * height);
}

}  // namespace layers::kernels
