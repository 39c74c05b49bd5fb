// Cutting a transpose into tiles.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "opwright/cuda/copy/blocks.cuh"

namespace opwright::cuda {

// The plane being transposed, as one of the two tensors lays it out. Its rows are the other's
// columns. Sizes and strides count elements.
struct PlaneSide {
  int64_t row_length;
  int64_t row_stride;
  Divisor tile_width;
  Divisor tiles_in_row;
  int shared_row_step;
  int shared_column_step;
  bool in_packs;
};

struct Tiling {
  PlaneSide to, from;
  Indexer<2> planes;
};

// Near square where the plane allows, and otherwise as long as it is thin, so that every thread has
// work. A width is the whole row or a multiple of a warp.
inline std::array<int64_t, 2> tile_shape(std::array<int64_t, 2> lengths, int pack_length) {
  constexpr int64_t kWarp = 32;
  const int64_t elements = int64_t{kThreads} * kLoadsInFlight * pack_length;
  const auto most_beside = [&](int64_t width) { return elements / width / kWarp * kWarp; };
  const int64_t square = elements >= 4 * kWarp * kWarp ? 2 * kWarp : kWarp;
  const int64_t down = std::min(lengths[0], most_beside(std::min(lengths[1], square)));
  return {down, std::min(lengths[1], std::max(square, most_beside(down)))};
}

// Nothing when the loop is no transpose, or its planes are too small to be worth a block each.
inline std::optional<Tiling> plan_tiles(const StridedLoop<2>& loop,
                                        std::array<int64_t, 2> element_sizes, int pack_length) {
  constexpr int64_t kSmallestPlane = 256;
  size_t across = 1;
  while (across < loop.sizes.size() && loop.strides[1][across] != element_sizes[1]) ++across;
  if (across == loop.sizes.size() || loop.strides[0][0] != element_sizes[0] ||
      loop.strides[1][0] == 0 || loop.sizes[0] * loop.sizes[across] < kSmallestPlane) {
    return std::nullopt;
  }

  StridedLoop<2> planes = loop;
  drop_dimension(planes, across);
  drop_dimension(planes, 0);
  const std::array<int64_t, 2> lengths = {loop.sizes[0], loop.sizes[across]};
  const std::array<int64_t, 2> row_strides = {loop.strides[0][across] / element_sizes[0],
                                              loop.strides[1][0] / element_sizes[1]};
  const std::array<int64_t, 2> widths = tile_shape(lengths, pack_length);
  // An odd pitch spreads a column over all the banks of shared memory.
  const int pitch = static_cast<int>(widths[1] | 1);

  const auto side = [&](size_t k) {
    // Packs stay within rows, or else the tile's rows follow one another in memory.
    const bool in_rows = (lengths[k] | row_strides[k]) % pack_length == 0;
    const bool in_one_run = widths[k] == lengths[k] && row_strides[k] == lengths[k] &&
                            lengths[0] * lengths[1] % pack_length == 0;
    return PlaneSide{
        .row_length = lengths[k],
        .row_stride = row_strides[k],
        .tile_width = Divisor(widths[k]),
        .tiles_in_row = Divisor(ceil_div(lengths[k], widths[k])),
        .shared_row_step = k == 0 ? 1 : pitch,
        .shared_column_step = k == 0 ? pitch : 1,
        .in_packs =
            (in_rows || in_one_run) && is_always_aligned(planes, k, element_sizes[k] * pack_length),
    };
  };
  return Tiling{side(0), side(1), Indexer<2>(planes)};
}

}  // namespace opwright::cuda
