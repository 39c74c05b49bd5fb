// Copies that take the elements in the destination's order: in packs when both sides are
// contiguous and aligned, and otherwise one by one.
#pragma once

#include <cstdint>

#include "opwright/cuda/copy/blocks.cuh"

namespace opwright::cuda {

// A cast between types that are known when compiling. The rules are the CPU's `convert`.
template <class To, class From>
struct Cast {
  using Value = From;

  __device__ From read(const char* from) const { return load<From>(from); }
  __device__ void write(char* to, From value) const {
    *reinterpret_cast<To*>(to) = convert<To>(value);
  }
};

template <class To, class From>
__global__ void __launch_bounds__(kThreads)
    packed_cast_kernel(To* __restrict__ to, const From* __restrict__ from, int64_t count) {
  constexpr int kLength = kPackLength<To, From>;
  const int64_t packs = count / kLength;

  Pack<From, kLength> loaded[kLoadsInFlight];
#pragma unroll
  for (int turn = 0; turn < kLoadsInFlight; ++turn) {
    const int64_t pack = item_number(turn);
    if (pack < packs) loaded[turn] = reinterpret_cast<const Pack<From, kLength>*>(from)[pack];
  }
#pragma unroll
  for (int turn = 0; turn < kLoadsInFlight; ++turn) {
    const int64_t pack = item_number(turn);
    if (pack >= packs) break;
    Pack<To, kLength> cast;
#pragma unroll
    for (int i = 0; i < kLength; ++i)
      cast.values[i] = convert<To>(load<From>(loaded[turn].values + i));
    reinterpret_cast<Pack<To, kLength>*>(to)[pack] = cast;
  }

  const int64_t leftover = packs * kLength + item_number(0);
  if (leftover < count) to[leftover] = convert<To>(load<From>(from + leftover));
}

// False, with nothing launched, unless the loop is one aligned run.
template <class To, class From>
bool try_packed_cast(cudaStream_t stream, const StridedLoop<2>& loop) {
  constexpr int kLength = kPackLength<To, From>;
  const bool fits = is_one_run(loop, {sizeof(To), sizeof(From)}) &&
                    is_aligned(loop.data[0], sizeof(To) * kLength) &&
                    is_aligned(loop.data[1], sizeof(From) * kLength);
  if (!fits) return false;
  packed_cast_kernel<<<blocks_for(ceil_div(loop.numel, kLength)), kThreads, 0, stream>>>(
      reinterpret_cast<To*>(loop.data[0]), reinterpret_cast<const From*>(loop.data[1]), loop.numel);
  return true;
}

template <class Conversion>
__global__ void __launch_bounds__(kThreads)
    strided_copy_kernel(const Conversion conversion, const Indexer<2> indexer) {
  char* targets[kLoadsInFlight] = {};
  typename Conversion::Value values[kLoadsInFlight] = {};
#pragma unroll
  for (int turn = 0; turn < kLoadsInFlight; ++turn) {
    if (item_number(turn) >= indexer.numel()) break;
    const auto [to, from] = indexer.at(item_number(turn));
    targets[turn] = to;
    values[turn] = conversion.read(from);
  }
#pragma unroll
  for (int turn = 0; turn < kLoadsInFlight; ++turn) {
    if (targets[turn] != nullptr) conversion.write(targets[turn], values[turn]);
  }
}

template <class Conversion>
void strided_copy(cudaStream_t stream, const StridedLoop<2>& loop, Conversion conversion) {
  strided_copy_kernel<<<blocks_for(loop.numel), kThreads, 0, stream>>>(conversion,
                                                                       Indexer<2>(loop));
}

}  // namespace opwright::cuda
