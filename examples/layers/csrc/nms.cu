// Non-maximum suppression in one block. It waits for the stream, to learn the result's size.
#include "ops/nms.h"

#include "boxes.h"
#include "opwright/toolkit/cuda.cuh"

namespace layers::kernels {
namespace {

constexpr int kThreads = 128;
constexpr int64_t kSuppressed = -1;

// Sorts the boxes' indices into `order`, then strikes out those that each survivor hides.
template <class T>
__global__ void suppress(const T* boxes, const T* scores, int64_t n, double iou_threshold,
                         int64_t* order, int64_t* kept, int64_t* kept_count) {
  for (int64_t i = threadIdx.x; i < n; i += kThreads) {
    int64_t rank = 0;
    for (int64_t other = 0; other < n; ++other) rank += ranks_before(scores, other, i);
    order[rank] = i;
  }
  int64_t count = 0;
  for (int64_t rank = 0; rank < n; ++rank) {
    __syncthreads();
    const int64_t best = order[rank];
    if (best == kSuppressed) continue;
    if (threadIdx.x == 0) kept[count] = best;
    ++count;
    for (int64_t later = rank + 1 + threadIdx.x; later < n; later += kThreads) {
      if (order[later] != kSuppressed &&
          intersection_over_union(boxes + 4 * best, boxes + 4 * order[later]) > iou_threshold) {
        order[later] = kSuppressed;
      }
    }
  }
  if (threadIdx.x == 0) *kept_count = count;
}

}  // namespace

template <class T>
Tensor nms_cuda(cudaStream_t stream, const Tensor& boxes, const Tensor& scores,
                double iou_threshold) {
  const int64_t n = scores.numel();
  const Tensor order = empty({n}, kInt64);
  const Tensor kept = empty({n}, kInt64);
  const Tensor count = empty({}, kInt64);
  suppress<<<1, kThreads, 0, stream>>>(boxes.data<T>(), scores.data<T>(), n, iou_threshold,
                                       order.data<int64_t>(), kept.data<int64_t>(),
                                       count.data<int64_t>());

  const Tensor count_on_host = empty({}, kInt64, kCPU);
  copy(count_on_host, count);
  return clone(narrow(kept, 0, 0, *count_on_host.data<int64_t>()));
}

}  // namespace layers::kernels
