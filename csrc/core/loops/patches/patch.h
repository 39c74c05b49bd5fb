// The elements of an operand that an elementwise loop computes together, and how they get to and
// from the form that its scalar function works on.
#pragma once

#include <cstdint>

#include "opwright/core/isa.h"
#include "opwright/core/numeric/scalar_type.h"

namespace opwright::elementwise {

// Small enough that every operand's buffer stays in the first-level cache.
inline constexpr int64_t kPatchElements = 512;

// Steps count bytes.
struct Patch {
  char* data;
  int64_t step;
  int64_t row_step;
  int64_t columns;
  int64_t rows;

  int64_t count() const { return rows * columns; }
  bool is_dense(int64_t size) const {
    return step == size && (rows == 1 || row_step == columns * size);
  }
};

// Both take a buffer of contiguous values, of the type that the dtype is computed in.
struct PatchAccess {
  void (*read)(void* values, const Patch& patch);
  void (*write)(const Patch& patch, const void* values);
  // The size of an element, or 0 if even a dense patch must go through the buffer.
  int64_t direct_size;

  bool is_direct(const Patch& patch) const {
    return direct_size != 0 && patch.is_dense(direct_size);
  }
};

OPWRIGHT_DECLARE_PER_ISA(PatchAccess access_to(ScalarType dtype))

}  // namespace opwright::elementwise
