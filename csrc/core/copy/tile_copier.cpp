// The stages of a copy: stage, gather, cast, then stream or scatter. Most copies need one or two.
#include "opwright/core/copy/tile_copier.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "opwright/core/device/host_memory.h"
#include "opwright/core/loops/blocks.h"
#include "opwright/core/numeric/complex.h"
#include "opwright/core/platform/target.h"

namespace opwright::cpu {
namespace {

// A tile goes through the stages in strips of whole rows. A strip is short, so that the CPU works
// on one while the last is being written, but has the rows for a transposed block if they fit.
constexpr int64_t kStripBytes = 4 << 10;
constexpr int64_t kBlockBytes = 16;
constexpr int64_t kBufferBytes = 2 * Tiling::kMaxRowBytes;

bool is_dense(const Plane& plane, int64_t columns) {
  return plane.row_step == columns * plane.column_step;
}

// Whether a row cast can work on the plane where it is, and gets long enough runs to vectorise.
bool has_runs(const Plane& plane, int64_t columns, int64_t size) {
  return plane.column_step == size && (columns >= 32 || is_dense(plane, columns));
}

// Overlapping tiles must, however narrow, or two threads would write the same elements.
bool writes_runs(const Tile& tile, int64_t size) {
  return tile.overlaps_previous || tile.overlap_with_next > 0 ||
         has_runs(tile.to, tile.columns, size);
}

int64_t elements_to_next_line(const char* address, int64_t size) {
  const uintptr_t bytes = -reinterpret_cast<uintptr_t>(address) % kCacheLine;
  return static_cast<int64_t>(bytes >> std::countr_zero<uint64_t>(size));
}

}  // namespace

TileCopier::TileCopier(const Kernels& kernels, ScalarType to, ScalarType from, bool streaming)
    : kernels_(kernels),
      cast_(kernels_.find_cast(to, from)),
      to_size_(element_size(to)),
      from_size_(element_size(from)),
      streaming_(streaming) {}

TileCopier::~TileCopier() {
  release_staging();
#ifdef OPWRIGHT_X86_64
  if (streaming_) __builtin_ia32_sfence();
#endif
}

void TileCopier::copy(Tile tile) {
  if (needs_staging(tile)) tile.from = stage(tile);
  if (cast_.first == nullptr && !(streaming_ && writes_runs(tile, to_size_))) {
    kernels_.move(from_size_, tile.to, tile.from, tile.rows, tile.columns);
    return;
  }
  const int64_t row_bytes = tile.columns * std::max(to_size_, from_size_);
  const int64_t wanted = std::max(kBlockBytes / from_size_, kStripBytes / row_bytes & -kBlockBytes);
  const int64_t height = std::max<int64_t>(std::min(wanted, kBufferBytes / row_bytes), 1);
  Tile strip = tile;
  for (int64_t row = 0; row < tile.rows; row += height) {
    strip.to = tile.to.from(row, 0);
    strip.from = tile.from.from(row, 0);
    strip.rows = std::min(height, tile.rows - row);
    copy_strip(strip);
  }
}

// A transpose reads a little of many columns at a time. That is slow from main memory, and from
// columns so spaced that they compete for the same few places in the cache.
bool TileCopier::needs_staging(const Tile& tile) const {
  constexpr int64_t kConflictingStep = 512;
  constexpr int64_t kFewColumns = 8;
  const Plane& from = tile.from;
  return from.row_step == from_size_ && from.column_step > kCacheLine &&
         tile.columns > kFewColumns && tile.rows * from_size_ >= kCacheLine &&
         (streaming_ || from.column_step % kConflictingStep == 0);
}

// Copies the source's columns, each in one go, to an odd number of cache lines apart.
Plane TileCopier::stage(const Tile& tile) {
  const int64_t step = ((tile.rows * from_size_ + kCacheLine - 1) / kCacheLine | 1) * kCacheLine;
  if (const int64_t bytes = step * tile.columns; bytes > staging_bytes_) {
    release_staging();
    staging_ = static_cast<char*>(allocate_host(bytes));
    staging_bytes_ = bytes;
  }
  const Plane staged{staging_, step, from_size_};
  kernels_.move(from_size_, staged.transposed(), tile.from.transposed(), tile.columns, tile.rows);
  return staged;
}

void TileCopier::release_staging() {
  if (staging_ != nullptr) free_host(std::exchange(staging_, nullptr), staging_bytes_);
}

void TileCopier::copy_strip(Tile strip) const {
  alignas(kCacheLine) char gathered[kBufferBytes];
  if (!has_runs(strip.from, strip.columns, from_size_)) {
    const Plane dense{gathered, from_size_, strip.columns * from_size_};
    kernels_.move(from_size_, dense, strip.from, strip.rows, strip.columns);
    strip.from = dense;
  }
  if (writes_runs(strip, to_size_)) {
    copy_rows(strip);
  } else {
    cast_and_scatter(strip);
  }
}

void TileCopier::cast_and_scatter(const Tile& strip) const {
  alignas(kCacheLine) char converted[kBufferBytes];
  const Plane dense{converted, to_size_, strip.columns * to_size_};
  const int64_t runs = is_dense(strip.from, strip.columns) ? 1 : strip.rows;
  for (int64_t run = 0; run < runs; ++run) {
    cast_run(dense.from(run, 0).data, strip.from.from(run, 0).data,
             strip.rows / runs * strip.columns);
  }
  kernels_.move(to_size_, strip.to, dense, strip.rows, strip.columns);
}

void TileCopier::copy_rows(const Tile& strip) const {
  // A dense target means whole rows, and so no overlap.
  if (is_dense(strip.to, strip.columns) && is_dense(strip.from, strip.columns)) {
    copy_run(strip.to.data, strip.from.data, strip.rows * strip.columns);
    return;
  }
  for (int64_t row = 0; row < strip.rows; ++row) {
    char* to = strip.to.from(row, 0).data;
    const int64_t boundary = elements_to_next_line(to, to_size_);
    const int64_t begin = strip.overlaps_previous ? boundary : 0;
    const int64_t end = strip.columns - std::max<int64_t>(strip.overlap_with_next - boundary, 0);
    if (begin < end) copy_run(to + begin * to_size_, strip.from.from(row, begin).data, end - begin);
  }
}

void TileCopier::copy_run(char* to, const char* from, int64_t count) const {
  if (!streaming_) {
    cast_run(to, from, count);
  } else if (cast_.first == nullptr) {
    kernels_.stream(to, from, count * to_size_);
  } else {
    cast_and_stream(to, from, count);
  }
}

void TileCopier::cast_run(char* to, const char* from, int64_t count) const {
  if (cast_.first == nullptr) {
    std::memcpy(to, from, count * to_size_);
  } else if (cast_.second == nullptr) {
    cast_.first(to, from, count);
  } else {
    constexpr int64_t kChunk = 512;
    alignas(kCacheLine) char middle[kChunk * sizeof(double)];
    for (int64_t i = 0; i < count; i += kChunk) {
      const int64_t length = std::min(kChunk, count - i);
      cast_.first(middle, from + i * from_size_, length);
      cast_.second(to + i * to_size_, middle, length);
    }
  }
}

// The chunks are small enough for reading and writing to overlap, and end on cache lines.
void TileCopier::cast_and_stream(char* to, const char* from, int64_t count) const {
  constexpr int64_t kNarrowBytes = 512;
  constexpr int64_t kLongRun = 64 << 10;
  alignas(kCacheLine) char chunk[kNarrowBytes * sizeof(Complex<double>) + kCacheLine];
  const int64_t step = kNarrowBytes / std::min(to_size_, from_size_);
  // The first chunk also takes what comes before the first line.
  const int64_t lead = std::min(elements_to_next_line(to, to_size_), count - 1);
  const bool is_far = count * from_size_ >= kLongRun;
  opwright::detail::for_each_block(count - lead, step, is_far, [&](int64_t first) {
    const int64_t begin = first == 0 ? 0 : lead + first;
    const int64_t length = std::min(lead + first + step, count) - begin;
    cast_run(chunk, from + begin * from_size_, length);
    kernels_.stream(to + begin * to_size_, chunk, length * to_size_);
  });
}

}  // namespace opwright::cpu
