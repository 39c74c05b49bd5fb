// The loops on CUDA.
#include "opwright/cuda/indexer.cuh"
#include "opwright/toolkit/aten/standalone/loops.h"
#include "opwright/toolkit/cuda.cuh"

namespace opwright::aten::internal {

namespace {

using Indexer = opwright::cuda::detail::Indexer<3>;
using opwright::detail::kWarpSize;

template <class Function>
struct AtElement {
  __device__ void operator()(int64_t i) const {
    const auto [to, left, right] = indexer.at(i);
    function(to, left, right);
  }

  Function function;
  Indexer indexer;
};

// A warp takes each chunk.
template <class T, class Combine>
struct InChunk {
  __device__ void operator()(int64_t thread) const {
    const int64_t i = thread / kWarpSize;
    const int64_t start = i % chunks.per_row * kChunk;
    const T* from = static_cast<const T*>(chunks.from) + i / chunks.per_row * chunks.length + start;
    T total = std::is_same_v<Combine, Sum> ? T{0} : from[0];
    for (int64_t k = thread % kWarpSize; k < kChunk && start + k < chunks.length; k += kWarpSize) {
      total = Combine{}(total, from[k]);
    }
    total = warp_reduce(total, Combine{});
    if (thread % kWarpSize == 0) static_cast<T*>(chunks.to)[i] = total;
  }

  Chunks chunks;
};

struct OnCuda {
  template <class Body>
  static void launch(int64_t count, const Body& body) {
    for_each_index(opwright::cuda::current_stream(kCUDA), count, body);
    opwright::cuda::check_launch("an ATen function");
  }

  template <class Function>
  static void each(const StridedLoop<3>& loop, Function function) {
    launch(loop.numel, AtElement<Function>{function, Indexer(loop)});
  }

  template <class T, class Combine>
  static void reduce(Chunks chunks, Combine /*combine*/) {
    launch(chunks.rows * chunks.per_row * kWarpSize, InChunk<T, Combine>{chunks});
  }
};

}  // namespace

const Loops& cuda_loops() {
  static const Loops loops = loops_of<OnCuda>();
  return loops;
}

}  // namespace opwright::aten::internal
