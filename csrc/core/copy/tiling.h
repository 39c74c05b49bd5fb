// Cuts a strided copy into rectangles that suit the caches.
#pragma once

#include <cstdint>

#include "opwright/core/copy/kernels.h"
#include "opwright/core/tensor/dims.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::cpu {

// Columns run along the target's fastest dimension.
struct Tile {
  Plane to;
  Plane from;
  int64_t rows;
  int64_t columns;
  // Where rows start anywhere in a cache line, neighbouring tiles overlap, and part each row at the
  // first line boundary in the overlap. Then no line is written in two pieces.
  bool overlaps_previous = false;
  int64_t overlap_with_next = 0;
};

class Tiling {
 public:
  // Unless both sides' rows are contiguous, a row is no longer than this in either dtype.
  static constexpr int64_t kMaxRowBytes = 10 << 10;

  // Tiles for `streaming` are shaped for main memory, and overlap if they must.
  Tiling(const TensorBase& dst, const TensorBase& src, bool streaming);

  int64_t count() const { return count_; }

  // Calls `visit` on the tiles numbered `begin` to `end`. The numbers run along the rows, then down
  // them, then through the other dimensions.
  template <class Visit>
  void for_each(int64_t begin, int64_t end, const Visit& visit) const {
    Cursor cursor = cursor_at(begin);
    for (int64_t index = begin; index < end; ++index) {
      if (index > begin) advance(cursor);
      visit(tile_at(cursor));
    }
  }

 private:
  // A place in the grid of tiles, and the byte offsets of the tile there.
  struct Cursor {
    Dims position;
    int64_t to_offset = 0;
    int64_t from_offset = 0;
  };

  void choose_shape(int64_t to_size, int64_t from_size, bool streaming);
  void add_to_grid(int64_t size, int64_t to_step, int64_t from_step);
  void shift(Cursor& cursor, size_t d, int64_t distance) const;
  Cursor cursor_at(int64_t index) const;
  void advance(Cursor& cursor) const;
  Tile tile_at(const Cursor& cursor) const;

  Tile whole_{};
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t overlap_ = 0;
  Dims grid_;
  Dims to_steps_;
  Dims from_steps_;
  int64_t count_ = 1;
};

}  // namespace opwright::cpu
