// Transposes a small block of elements in registers. It needs OPWRIGHT_ISA.
//
// Shuffles are cheap only within a 16-byte lane, so a block is a row of squares, one to each lane.
#pragma once

#include <cstdint>
#include <utility>

#include "opwright/core/numeric/vector.h"

namespace opwright::cpu::OPWRIGHT_ISA {

using namespace opwright::OPWRIGHT_ISA;

inline constexpr int kLaneBytes = 16;
// AVX-512 would add rows to read at once, and so cache conflicts, to a loop that waits on memory.
#ifdef __AVX2__
inline constexpr int kLanes = 2;
#else
inline constexpr int kLanes = 1;
#endif

// Writes kRows x kColumns elements, where the target's rows and the source's columns are
// contiguous.
template <class T, int Lanes>
class TransposeBlock {
 public:
  static constexpr int kRows = kLaneBytes / sizeof(T);
  static constexpr int kColumns = kRows * Lanes;

  [[gnu::always_inline]] static void run(char* to, int64_t row_step, const char* from,
                                         int64_t column_step) {
    Row rows[kRows];
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i)
      rows[i] = read_lanes(from + i * column_step, kRows * column_step);
#pragma GCC unroll 4
    for (int distance = kRows / 2; distance > 0; distance /= 2) {
#pragma GCC unroll 16
      for (int i = 0; i < kRows; ++i) {
        if ((i & distance) == 0) zip(rows[i], rows[i + distance], kIndices);
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i) write(to + i * row_step, rows[i]);
  }

 private:
  using Row = Vector<T, kColumns>;
  static constexpr auto kIndices = std::make_integer_sequence<int, kColumns>();

  static Row read_lanes(const char* from, [[maybe_unused]] int64_t lane_step) {
#ifdef __AVX2__
    if constexpr (Lanes == 2) {
      return Row(_mm256_loadu2_m128i(reinterpret_cast<const __m128i_u*>(from + lane_step),
                                     reinterpret_cast<const __m128i_u*>(from)));
    }
#endif
    return read<Row>(from);
  }

  // Where element `i` of the zipped lower halves of two rows' lanes comes from.
  static constexpr int zipped(int i) {
    return i / kRows * kRows + i % kRows / 2 + i % 2 * kColumns;
  }

  template <int... I>
  static void zip(Row& a, Row& b, std::integer_sequence<int, I...> /*indices*/) {
    const Row lower = __builtin_shufflevector(a, b, zipped(I)...);
    b = __builtin_shufflevector(a, b, (zipped(I) + kRows / 2)...);
    a = lower;
  }
};

}  // namespace opwright::cpu::OPWRIGHT_ISA
