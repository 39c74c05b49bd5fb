// The CUDA kernels of an elementwise operator, and their launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "opwright/core/loops/elementwise.h"
#include "opwright/cuda/indexer.cuh"
#include "opwright/cuda/launch.h"
#include "opwright/cuda/pack.cuh"

// nvcc only warns when a scalar function uses a function or a variable of the host's.
#ifdef __NVCC__
#pragma nv_diag_error 20011, 20014, 20094, 20095, 20096
#endif

namespace opwright::cuda {
namespace detail {

inline constexpr int kElementwiseThreads = 256;
inline constexpr int64_t kElementwiseMaxBlocks = 1 << 20;

template <class Functor, class Elements = typename Functor::Elements>
struct ElementwiseStep;

template <class Functor, class Output, class... Inputs>
struct ElementwiseStep<Functor, Output(Inputs...)> {
  static constexpr size_t kOperands = sizeof...(Inputs) + 1;
  using Pointers = std::array<char*, kOperands>;

  static constexpr std::array<int64_t, kOperands> sizes() {
    return {sizeof(Output), sizeof(Inputs)...};
  }
  static constexpr int width() {
    int64_t widest = 1;
    for (const int64_t size : sizes()) widest = size > widest ? size : widest;
    return static_cast<int>(kWidestAccess / widest);
  }
  static constexpr int kWidth = width();

  // Computes the pack numbered `index` of each operand.
  template <int Width>
  __device__ void run(const Pointers& data, int64_t index) const {
    load_packs<Width>(data, index, std::index_sequence_for<Inputs...>());
  }

  template <int Width, size_t... K>
  __device__ void load_packs(const Pointers& data, int64_t index, std::index_sequence<K...>) const {
    store_pack<Width>(data[0], index,
                      reinterpret_cast<Packed<Inputs, Width>*>(data[K + 1])[index]...);
  }

  // A bool is read as a byte, since other frameworks let it hold any.
  template <class Element, int Width>
  using Packed = Pack<std::conditional_t<std::is_same_v<Element, bool>, uint8_t, Element>, Width>;

  template <int Width>
  __device__ void store_pack(char* data, int64_t index, Packed<Inputs, Width>... inputs) const {
    Pack<Output, Width> results;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      const auto result = functor(convert<Computed<Inputs>>(inputs.values[i])...);
      results.values[i] = convert<Output>(::opwright::elementwise::as_computed<Output>(result));
    }
    reinterpret_cast<Pack<Output, Width>*>(data)[index] = results;
  }

  Functor functor;
};

template <class Step>
__global__ void elementwise_dense(Step step, typename Step::Pointers data, int64_t numel) {
  const int64_t first = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  const int64_t packs = numel / Step::kWidth;
  for (int64_t i = first; i < packs; i += stride) step.template run<Step::kWidth>(data, i);
  if (const int64_t i = packs * Step::kWidth + first; i < numel) step.template run<1>(data, i);
}

template <class Step>
__global__ void elementwise_strided(Step step, Indexer<Step::kOperands> indexer) {
  const int64_t first = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = first; i < indexer.numel(); i += stride) step.template run<1>(indexer.at(i), 0);
}

template <class Step>
bool fits_packs(const StridedLoop<Step::kOperands>& loop) {
  if (loop.sizes.size() != 1) return false;
  for (size_t k = 0; k < Step::kOperands; ++k) {
    const int64_t size = Step::sizes()[k];
    const auto address = reinterpret_cast<uintptr_t>(loop.data[k]);
    if (loop.strides[k][0] != size || address % (size * Step::kWidth) != 0) return false;
  }
  return true;
}

inline unsigned elementwise_blocks(int64_t items) {
  const int64_t blocks = items / kElementwiseThreads + 1;
  return static_cast<unsigned>(blocks < kElementwiseMaxBlocks ? blocks : kElementwiseMaxBlocks);
}

}  // namespace detail

template <class Functor, class... Inputs>
void launch_elementwise(cudaStream_t stream, const Functor& functor, const TensorBase& output,
                        const Inputs&... inputs) {
  using Step = detail::ElementwiseStep<Functor>;
  if (output.numel() == 0) return;
  const auto loop = elementwise::loop_over(output, static_cast<const TensorBase&>(inputs)...);
  constexpr int kThreads = detail::kElementwiseThreads;
  if (detail::fits_packs<Step>(loop)) {
    const unsigned blocks = detail::elementwise_blocks(loop.numel / Step::kWidth);
    detail::elementwise_dense<Step>
        <<<blocks, kThreads, 0, stream>>>(Step{functor}, loop.data, loop.numel);
  } else {
    const unsigned blocks = detail::elementwise_blocks(loop.numel);
    const detail::Indexer<Step::kOperands> indexer(loop);
    detail::elementwise_strided<Step><<<blocks, kThreads, 0, stream>>>(Step{functor}, indexer);
  }
}

}  // namespace opwright::cuda
