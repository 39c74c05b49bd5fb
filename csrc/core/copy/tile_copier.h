// Copies tiles, chaining the kernels through buffers that stay in cache.
#pragma once

#include <cstdint>

#include "opwright/core/copy/kernels.h"
#include "opwright/core/copy/tiling.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/platform/float_mode.h"

namespace opwright::cpu {

// Belongs to the thread that made it. What it wrote is complete once it has been destroyed.
class TileCopier {
 public:
  // A `streaming` copier expects to read from main memory, and writes past the caches.
  TileCopier(const Kernels& kernels, ScalarType to, ScalarType from, bool streaming);
  TileCopier(const TileCopier&) = delete;
  TileCopier& operator=(const TileCopier&) = delete;
  ~TileCopier();

  void copy(Tile tile);

  // For any number of elements that are contiguous on both sides.
  void copy_run(char* to, const char* from, int64_t count) const;

 private:
  bool needs_staging(const Tile& tile) const;
  Plane stage(const Tile& tile);
  void release_staging();
  void copy_strip(Tile strip) const;
  void cast_and_scatter(const Tile& strip) const;
  void copy_rows(const Tile& strip) const;
  void cast_run(char* to, const char* from, int64_t count) const;
  void cast_and_stream(char* to, const char* from, int64_t count) const;

  const Kernels& kernels_;
  Cast cast_;
  int64_t to_size_;
  int64_t from_size_;
  bool streaming_;
  char* staging_ = nullptr;
  int64_t staging_bytes_ = 0;
  opwright::detail::FloatModeScope float_mode_;
};

}  // namespace opwright::cpu
