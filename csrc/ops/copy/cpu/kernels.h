// The inner loops of a copy, which are compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/platform/isa.h"

namespace opwright::cpu {

// Casts `count` contiguous elements.
using CastRow = void (*)(void* to, const void* from, int64_t count);

// A cast in one step, or in two through a type of at most eight bytes that changes no result.
struct Cast {
  CastRow first = nullptr;
  CastRow second = nullptr;
};

// Rows of elements in memory. Steps count bytes.
struct Plane {
  char* data;
  int64_t column_step;
  int64_t row_step;

  Plane from(int64_t row, int64_t column) const {
    return {data + row * row_step + column * column_step, column_step, row_step};
  }
  Plane transposed() const { return {data, row_step, column_step}; }
};

struct Kernels {
  // Has no steps where the dtypes are equal, or either cannot be cast.
  Cast (*find_cast)(ScalarType to, ScalarType from);
  // Moves elements of `size` bytes, unchanged, between planes with any steps.
  void (*move)(int64_t size, const Plane& to, const Plane& from, int64_t rows, int64_t columns);
  // A memcpy that writes whole cache lines straight to memory, without first reading them. They
  // reach other threads only after a store fence.
  void (*stream)(char* to, const char* from, int64_t bytes);
};

OPWRIGHT_DECLARE_PER_ISA(Cast find_cast(ScalarType to, ScalarType from))
OPWRIGHT_DECLARE_PER_ISA(void move(int64_t size, const Plane& to, const Plane& from, int64_t rows,
                                   int64_t columns))
OPWRIGHT_DECLARE_PER_ISA(void stream(char* to, const char* from, int64_t bytes))

inline const Kernels& active_kernels() {
  static const Kernels kernels{OPWRIGHT_FOR_ACTIVE_ISA(find_cast), OPWRIGHT_FOR_ACTIVE_ISA(move),
                               OPWRIGHT_FOR_ACTIVE_ISA(stream)};
  return kernels;
}

}  // namespace opwright::cpu
