// Non-maximum suppression on the CPU. The result's size depends on the data, so it is made here.
#include "ops/nms.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "boxes.h"

namespace layers::kernels {

template <class T>
Tensor nms_cpu(const Tensor& boxes, const Tensor& scores, double iou_threshold) {
  const T* box = boxes.data<T>();
  std::vector<int64_t> order(scores.numel());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order,
                    [&](int64_t a, int64_t b) { return ranks_before(scores.data<T>(), a, b); });

  std::vector<int64_t> kept;
  for (const int64_t candidate : order) {
    const auto hides_it = [&](int64_t better) {
      return intersection_over_union(box + 4 * better, box + 4 * candidate) > iou_threshold;
    };
    if (std::ranges::none_of(kept, hides_it)) kept.push_back(candidate);
  }

  Tensor result = empty({std::ssize(kept)}, kInt64);
  std::ranges::copy(kept, result.data<int64_t>());
  return result;
}

}  // namespace layers::kernels
