// Copies that take the elements in the destination's order: in packs when both sides are
// contiguous and aligned, and otherwise one by one.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opwright/ops/copy/cuda/casts.cuh"

namespace opwright::cuda {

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

// The words of the wider side that a block of `staged_cast_kernel` casts.
inline constexpr int kStagedWords = kThreads * kLoadsInFlight;

// A block's threads move `nbytes` between aligned places, in the widest words but for the last few.
__device__ inline void move_together(void* to, const void* from, uint32_t nbytes) {
  const uint32_t words = nbytes / kWidestAccess;
#pragma unroll kLoadsInFlight
  for (uint32_t i = threadIdx.x; i < words; i += kThreads) {
    static_cast<Word128*>(to)[i] = static_cast<const Word128*>(from)[i];
  }
  const uint32_t leftover = words * kWidestAccess + threadIdx.x;
  if (leftover < nbytes)
    static_cast<char*>(to)[leftover] = static_cast<const char*>(from)[leftover];
}

// Element sizes that are known only at run time cannot index registers, so the words pass through
// shared memory. Each block casts `span` elements.
template <class Conversion>
__global__ void __launch_bounds__(kThreads)
    staged_cast_kernel(const Conversion cast, char* to, const char* from, int64_t count,
                       int64_t span) {
  __shared__ Word128 input[kStagedWords];
  __shared__ Word128 output[kStagedWords];
  const int64_t first = blockIdx.x * span;
  const auto length = static_cast<uint32_t>(min(span, count - first));
  move_together(input, from + first * cast.from_size(), length * cast.from_size());
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < length; i += kThreads) {
    cast.write(reinterpret_cast<char*>(output) + i * cast.to_size(),
               cast.read(reinterpret_cast<const char*>(input) + i * cast.from_size()));
  }
  __syncthreads();
  move_together(to + first * cast.to_size(), output, length * cast.to_size());
}

// As `try_packed_cast`, for any pair of dtypes.
inline bool try_staged_cast(cudaStream_t stream, const StridedLoop<2>& loop, AnyCast cast) {
  const bool fits = is_one_run(loop, {cast.to_size(), cast.from_size()}) &&
                    is_aligned(loop.data[0], kWidestAccess) &&
                    is_aligned(loop.data[1], kWidestAccess);
  if (!fits) return false;
  const int64_t span = kStagedWords * kWidestAccess / std::max(cast.to_size(), cast.from_size());
  const auto blocks = static_cast<unsigned>(ceil_div(loop.numel, span));
  staged_cast_kernel<<<blocks, kThreads, 0, stream>>>(cast, loop.data[0], loop.data[1], loop.numel,
                                                      span);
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
