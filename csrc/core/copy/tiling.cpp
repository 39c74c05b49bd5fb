// Chooses the two dimensions that tiles span, and their shape.
#include "opwright/core/copy/tiling.h"

#include <algorithm>
#include <cstdlib>

#include "opwright/core/loops/strided_loop.h"
#include "opwright/core/numeric/integers.h"

namespace opwright::cpu {
namespace {

// A transposing tile reads and writes runs of this many bytes: long enough for memory to deliver
// at full speed, while the tile still fits the second-level cache.
constexpr int64_t kReadRun = 256;
constexpr int64_t kWrittenRun = 512;
constexpr int64_t kStreamedRun = 1024;
// Any other tile that passes through a buffer holds about this much, to stay in the first level.
constexpr int64_t kBufferedTile = 8 << 10;
constexpr int64_t kUnbufferedTile = 128 << 10;
// Rounding up and overlap each add up to a line of bytes, which may be cast from complex128.
static_assert(kBufferedTile + 2 * kCacheLine * 16 <= Tiling::kMaxRowBytes);
// A plane with fewer elements is not worth setting up a tile for.
constexpr int64_t kSmallPlane = 64;

using detail::ceil_div;

// The length, about `limit` and a multiple of `step`, that cuts `total` into even parts.
int64_t even_part(int64_t total, int64_t limit, int64_t step) {
  if (total <= limit) return total;
  return std::min(total, ceil_div(ceil_div(total, ceil_div(total, limit)), step) * step);
}

// The source's fastest dimension, so that both sides move whole cache lines. Zero if there is
// no dimension but the columns.
size_t choose_row_dimension(const StridedLoop<2>& loop) {
  const Dims& sizes = loop.sizes;
  if (sizes.size() == 1) return 0;
  const auto pace = [&](size_t d) { return std::abs(loop.strides[1][d]); };
  size_t fastest = 0;
  size_t longest = 1;
  for (size_t d = 1; d < sizes.size(); ++d) {
    if (pace(d) != 0 && pace(d) < pace(fastest)) fastest = d;
    if (sizes[d] > sizes[longest]) longest = d;
  }
  const size_t chosen = std::max<size_t>(fastest, 1);
  return sizes[0] * sizes[chosen] < kSmallPlane ? longest : chosen;
}

bool starts_lines(const StridedLoop<2>& loop) {
  auto offsets = reinterpret_cast<uintptr_t>(loop.data[0]);
  for (size_t d = 1; d < loop.sizes.size(); ++d) offsets |= loop.strides[0][d];
  return offsets % kCacheLine == 0;
}

}  // namespace

Tiling::Tiling(const TensorBase& dst, const TensorBase& src, bool streaming) {
  const StridedLoop<2> loop({&dst, &src});
  const size_t rows = choose_row_dimension(loop);
  const auto plane = [&](size_t k) {
    return Plane{loop.data[k], loop.strides[k][0], rows == 0 ? 0 : loop.strides[k][rows]};
  };
  whole_ = {plane(0), plane(1), rows == 0 ? 1 : loop.sizes[rows], loop.sizes[0]};
  choose_shape(dst.element_size(), src.element_size(), streaming);

  const Plane& to = whole_.to;
  const Plane& from = whole_.from;
  add_to_grid(ceil_div(whole_.columns, width_), width_ * to.column_step, width_ * from.column_step);
  add_to_grid(ceil_div(whole_.rows, height_), height_ * to.row_step, height_ * from.row_step);
  for (size_t d = 1; d < loop.sizes.size(); ++d) {
    if (d != rows) add_to_grid(loop.sizes[d], loop.strides[0][d], loop.strides[1][d]);
  }
  if (streaming && grid_[0] > 1 && to.column_step == dst.element_size() && !starts_lines(loop)) {
    overlap_ = kCacheLine / dst.element_size();
  }
}

void Tiling::choose_shape(int64_t to_size, int64_t from_size, bool streaming) {
  const Plane& from = whole_.from;
  const int64_t rows = whole_.rows;
  const int64_t columns = whole_.columns;
  const int64_t size = std::max(to_size, from_size);
  const bool long_runs = whole_.to.column_step == to_size && from.column_step == from_size &&
                         columns * size > kBufferedTile;
  const int64_t area = (long_runs ? kUnbufferedTile : kBufferedTile) / size;
  if (from.row_step != 0 && std::abs(from.row_step) < std::abs(from.column_step)) {
    // Whatever a short side leaves of the area goes to the other.
    const int64_t run = (streaming ? kStreamedRun : kWrittenRun) / size;
    width_ = even_part(columns, std::max(run, area / rows), kCacheLine / to_size);
    height_ =
        even_part(rows, std::max(kReadRun / from_size, area / width_), kCacheLine / from_size);
  } else {
    width_ = even_part(columns, area, kCacheLine / to_size);
    height_ = even_part(rows, std::max<int64_t>(area / width_, 1), 1);
  }
}

void Tiling::add_to_grid(int64_t size, int64_t to_step, int64_t from_step) {
  grid_.push_back(size);
  to_steps_.push_back(to_step);
  from_steps_.push_back(from_step);
  count_ *= size;
}

void Tiling::shift(Cursor& cursor, size_t d, int64_t distance) const {
  cursor.position[d] += distance;
  cursor.to_offset += distance * to_steps_[d];
  cursor.from_offset += distance * from_steps_[d];
}

Tiling::Cursor Tiling::cursor_at(int64_t index) const {
  Cursor cursor{Dims(grid_.size())};
  for (size_t d = 0; index > 0; index /= grid_[d++]) shift(cursor, d, index % grid_[d]);
  return cursor;
}

void Tiling::advance(Cursor& cursor) const {
  size_t d = 0;
  for (; cursor.position[d] + 1 == grid_[d]; ++d) shift(cursor, d, -cursor.position[d]);
  shift(cursor, d, 1);
}

Tile Tiling::tile_at(const Cursor& cursor) const {
  Tile tile = whole_;
  tile.to.data += cursor.to_offset;
  tile.from.data += cursor.from_offset;
  tile.columns = std::min(width_ + overlap_, whole_.columns - cursor.position[0] * width_);
  tile.rows = std::min(height_, whole_.rows - cursor.position[1] * height_);
  tile.overlaps_previous = overlap_ > 0 && cursor.position[0] > 0;
  tile.overlap_with_next = std::max<int64_t>(tile.columns - width_, 0);
  return tile;
}

}  // namespace opwright::cpu
