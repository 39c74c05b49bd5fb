// Cuts a strided copy into rectangles that suit the caches.
#pragma once

#include <cstdint>

#include "opwright/core/dims.h"
#include "opwright/core/tensor_base.h"
#include "opwright/ops/cpu/kernels.h"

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

  // Tiles are numbered along the rows, then down them, then through the other dimensions.
  Tile operator[](int64_t index) const;

 private:
  void choose_shape(int64_t to_size, int64_t from_size, bool streaming);

  Tile whole_{};
  Dims outer_sizes_;
  Dims outer_to_steps_;
  Dims outer_from_steps_;
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t overlap_ = 0;
  int64_t across_ = 0;
  int64_t down_ = 0;
  int64_t count_ = 0;
};

}  // namespace opwright::cpu
