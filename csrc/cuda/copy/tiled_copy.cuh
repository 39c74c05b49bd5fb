// Copies whose two sides run along different dimensions. A block reads a tile along the source's
// rows into shared memory, and writes it along the destination's.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opwright/cuda/copy/tiling.cuh"

namespace opwright::cuda {

// Calls `visit(i, element)` for the N elements of a tile that start at `row` and `column`. A tile
// as narrow as three colour channels has packs that run on into the next row.
template <int N, class T, class Visit>
__device__ void for_each_in_pack(T* tile, const PlaneSide& side, uint32_t row, uint32_t column,
                                 const Visit& visit) {
  const auto width = static_cast<uint32_t>(side.tile_width.value());
  const int wrap = side.shared_row_step - static_cast<int>(width) * side.shared_column_step;
  int place = static_cast<int>(row * side.shared_row_step + column * side.shared_column_step);
#pragma unroll
  for (int i = 0; i < N; ++i) {
    visit(i, tile[place]);
    place += side.shared_column_step + (++column == width ? wrap : 0);
    if (column == width) column = 0;
  }
}

// Where a thread's pack lies in a tile, of which `rows` by `columns` elements exist.
struct PackPlace {
  __device__ PackPlace(const PlaneSide& side, uint32_t number, uint32_t rows, uint32_t columns)
      : row(side.tile_width.divide(number)),
        column(number - row * static_cast<uint32_t>(side.tile_width.value())),
        offset(row * side.row_stride + column),
        exists(row < rows && column < columns) {}

  uint32_t row, column;
  int64_t offset;
  bool exists;
};

template <int N, class From>
__device__ void read_tile(From* tile, const From* from, const PlaneSide& side, uint32_t rows,
                          uint32_t columns) {
  constexpr int kTurn = kThreads * N;
  const uint32_t end = rows * static_cast<uint32_t>(side.tile_width.value());
#pragma unroll 1
  for (uint32_t first = threadIdx.x * N; first < end; first += kTurn * kLoadsInFlight) {
    Pack<From, N> packs[kLoadsInFlight] = {};
#pragma unroll
    for (int turn = 0; turn < kLoadsInFlight; ++turn) {
      const PackPlace place(side, first + turn * kTurn, rows, columns);
      if (place.exists) packs[turn] = *reinterpret_cast<const Pack<From, N>*>(from + place.offset);
    }
#pragma unroll
    for (int turn = 0; turn < kLoadsInFlight; ++turn) {
      const PackPlace place(side, first + turn * kTurn, rows, columns);
      if (!place.exists) continue;
      for_each_in_pack<N>(tile, side, place.row, place.column,
                          [&](int i, From& element) { element = packs[turn].values[i]; });
    }
  }
}

template <int N, class To, class From>
__device__ void write_tile(const From* tile, To* to, const PlaneSide& side, uint32_t rows,
                           uint32_t columns) {
  const uint32_t end = rows * static_cast<uint32_t>(side.tile_width.value());
#pragma unroll 2
  for (uint32_t number = threadIdx.x * N; number < end; number += kThreads * N) {
    const PackPlace place(side, number, rows, columns);
    if (!place.exists) continue;
    Pack<To, N> pack;
    for_each_in_pack<N>(tile, side, place.row, place.column,
                        [&](int i, const From& element) { pack.values[i] = convert<To>(element); });
    *reinterpret_cast<Pack<To, N>*>(to + place.offset) = pack;
  }
}

// Longer packs would put a warp's accesses in too few banks of shared memory.
template <class To, class From>
inline constexpr int kTilePackLength = std::min(kPackLength<To, From>, 8);

// The stretch of a side's rows that its `number`th tile covers.
struct TileSpan {
  __device__ TileSpan(const PlaneSide& side, uint32_t number) {
    const auto width = static_cast<int64_t>(side.tile_width.value());
    start = number * width;
    length = static_cast<uint32_t>(min(width, side.row_length - start));
  }

  int64_t start;
  uint32_t length;
};

template <class To, class From>
__global__ void __launch_bounds__(kThreads) tiled_copy_kernel(const Tiling tiling) {
  constexpr int kLength = kTilePackLength<To, From>;
  extern __shared__ Word128 shared[];
  From* tile = reinterpret_cast<From*>(shared);
  const PlaneSide& in = tiling.from;
  const PlaneSide& out = tiling.to;

  const uint32_t band = out.tiles_in_row.divide(blockIdx.x);
  const uint32_t plane = in.tiles_in_row.divide(band);
  const TileSpan down(out, blockIdx.x - band * static_cast<uint32_t>(out.tiles_in_row.value()));
  const TileSpan across(in, band - plane * static_cast<uint32_t>(in.tiles_in_row.value()));
  const auto [to_plane, from_plane] = tiling.planes.at(plane);

  const From* from =
      reinterpret_cast<From*>(from_plane) + down.start * in.row_stride + across.start;
  if (in.in_packs) {
    read_tile<kLength>(tile, from, in, down.length, across.length);
  } else {
    read_tile<1>(tile, from, in, down.length, across.length);
  }
  __syncthreads();
  To* to = reinterpret_cast<To*>(to_plane) + across.start * out.row_stride + down.start;
  if (out.in_packs) {
    write_tile<kLength>(tile, to, out, across.length, down.length);
  } else {
    write_tile<1>(tile, to, out, across.length, down.length);
  }
}

// False, with nothing launched, unless the loop is a transpose.
template <class To, class From>
bool try_tiled_copy(cudaStream_t stream, const StridedLoop<2>& loop) {
  const auto tiling = plan_tiles(loop, {sizeof(To), sizeof(From)}, kTilePackLength<To, From>);
  if (!tiling) return false;
  const auto blocks = static_cast<unsigned>(
      tiling->planes.numel() * tiling->to.tiles_in_row.value() * tiling->from.tiles_in_row.value());
  const size_t bytes = tiling->to.tile_width.value() * tiling->from.shared_row_step * sizeof(From);
  tiled_copy_kernel<To, From><<<blocks, kThreads, bytes, stream>>>(*tiling);
  return true;
}

}  // namespace opwright::cuda
