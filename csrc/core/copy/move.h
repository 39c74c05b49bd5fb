// Moves elements between two planes, with a vector loop for each common pattern of steps.
// One source for each value of OPWRIGHT_ISA includes this.
#pragma once

#include <cstdint>
#include <cstring>

#include "opwright/core/copy/kernels.h"
#include "opwright/core/copy/transpose_block.h"
#include "opwright/core/platform/target.h"

namespace opwright::cpu::OPWRIGHT_ISA {
namespace {

using Register = Vector<char, kLanes * kLaneBytes>;

// Stands for complex128.
struct Wide {
  uint64_t parts[2];
};

template <class T>
constexpr int64_t kSize = sizeof(T);

template <class T>
void move_element(char* to, const char* from) {
  write(to, read<T>(from));
}

template <class T>
void repeat(char* to, const char* from, int64_t count) {
  constexpr int64_t kCount = kSize<Register> / kSize<T>;
  const T element = read<T>(from);
  T copies[kCount];
  for (T& copy : copies) copy = element;
  const auto pattern = read<Register>(copies);
  int64_t i = 0;
#pragma GCC unroll 2
  for (; i + kCount <= count; i += kCount) write(to + i * kSize<T>, pattern);
  for (; i < count; ++i) write(to + i * kSize<T>, element);
}

// The compiler vectorises these three, as it knows the steps.
template <class T, int Step>
void gather(char* __restrict to, const char* __restrict from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    move_element<T>(to + i * kSize<T>, from + i * Step * kSize<T>);
  }
}

template <class T, int Columns>
void interleave(char* __restrict to, const char* __restrict from, int64_t column_step,
                int64_t rows) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int column = 0; column < Columns; ++column) {
      move_element<T>(to + (row * Columns + column) * kSize<T>,
                      from + column * column_step + row * kSize<T>);
    }
  }
}

template <class T, int Rows>
void deinterleave(char* __restrict to, const char* __restrict from, int64_t row_step,
                  int64_t columns) {
  for (int64_t column = 0; column < columns; ++column) {
    for (int row = 0; row < Rows; ++row) {
      move_element<T>(to + row * row_step + column * kSize<T>,
                      from + (column * Rows + row) * kSize<T>);
    }
  }
}

template <class T>
void move_row(const Plane& to, const Plane& from, int64_t count) {
  if (to.column_step == kSize<T>) {
    switch (from.column_step) {
      case -kSize<T>:
        return gather<T, -1>(to.data, from.data, count);
      case 0:
        return repeat<T>(to.data, from.data, count);
      case 2 * kSize<T>:
        return gather<T, 2>(to.data, from.data, count);
      case 3 * kSize<T>:
        return gather<T, 3>(to.data, from.data, count);
      case 4 * kSize<T>:
        return gather<T, 4>(to.data, from.data, count);
      default:
        break;
    }
  }
  // Copies, which a store through char* cannot be taken to change.
  const Plane target = to;
  const Plane source = from;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    move_element<T>(target.from(0, i).data, source.from(0, i).data);
  }
}

template <class T>
void move_rows(const Plane& to, const Plane& from, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) move_row<T>(to.from(row, 0), from.from(row, 0), columns);
}

// Contiguous rows of at least one Piece. A short row is over before memcpy has chosen its method,
// or the hardware has begun to prefetch.
template <class Piece>
void move_runs(Plane to, Plane from, int64_t rows, int64_t bytes) {
  constexpr int64_t kLongRun = 2048;
  constexpr int64_t kRowsAhead = 8;
  const int64_t last = bytes - kSize<Piece>;
  for (int64_t row = 0; row < rows; ++row) {
    char* target = to.from(row, 0).data;
    const char* source = from.from(row, 0).data;
    if (bytes >= kLongRun) {
      std::memcpy(target, source, bytes);
      continue;
    }
    prefetch(source, kRowsAhead * from.row_step, bytes);
    prefetch(source, kRowsAhead * from.row_step + bytes - 1, 1);
#pragma GCC unroll 2
    for (int64_t i = 0; i < last; i += kSize<Piece>) move_element<Piece>(target + i, source + i);
    move_element<Piece>(target + last, source + last);
  }
}

// The last block in each direction is moved back to end at the edge, and repeats some elements.
template <class T, int Lanes>
bool try_blocks(Plane to, Plane from, int64_t rows, int64_t columns) {
  using Block = TransposeBlock<T, Lanes>;
  const int64_t last_row = rows - Block::kRows;
  const int64_t last_column = columns - Block::kColumns;
  if (last_row < 0 || last_column < 0) return false;
  for (int64_t next_row = 0; next_row < rows; next_row += Block::kRows) {
    const int64_t row = next_row < last_row ? next_row : last_row;
    for (int64_t next = 0; next < columns; next += Block::kColumns) {
      const int64_t column = next < last_column ? next : last_column;
      Block::run(to.data + row * to.row_step + column * kSize<T>, to.row_step,
                 from.data + row * kSize<T> + column * from.column_step, from.column_step);
    }
  }
  return true;
}

template <class T>
bool try_transpose(const Plane& to, const Plane& from, int64_t rows, int64_t columns) {
  if (to.column_step != kSize<T> || from.row_step != kSize<T>) return false;
  if (to.row_step == columns * kSize<T> && columns >= 2 && columns <= 4) {
    constexpr decltype(&interleave<T, 2>) kLoops[] = {interleave<T, 2>, interleave<T, 3>,
                                                      interleave<T, 4>};
    kLoops[columns - 2](to.data, from.data, from.column_step, rows);
    return true;
  }
  if (from.column_step == rows * kSize<T> && rows >= 2 && rows <= 4) {
    constexpr decltype(&deinterleave<T, 2>) kLoops[] = {deinterleave<T, 2>, deinterleave<T, 3>,
                                                        deinterleave<T, 4>};
    kLoops[rows - 2](to.data, from.data, to.row_step, columns);
    return true;
  }
  return try_blocks<T, kLanes>(to, from, rows, columns) ||
         try_blocks<T, 1>(to, from, rows, columns);
}

template <class T>
void move_plane(const Plane& to, const Plane& from, int64_t rows, int64_t columns) {
  if constexpr (sizeof(T) < kLaneBytes) {
    if (try_transpose<T>(to, from, rows, columns)) return;
  }
  // Starting a row costs as much as moving several elements.
  constexpr int64_t kShortRow = 8;
  if (columns < kShortRow && columns < rows) {
    move_rows<T>(to.transposed(), from.transposed(), columns, rows);
  } else {
    move_rows<T>(to, from, rows, columns);
  }
}

void move(int64_t size, const Plane& to, const Plane& from, int64_t rows, int64_t columns) {
  if (to.column_step == size && from.column_step == size) {
    const int64_t bytes = columns * size;
    if (bytes >= kSize<Register>) return move_runs<Register>(to, from, rows, bytes);
    if (bytes >= kSize<uint64_t>) return move_runs<uint64_t>(to, from, rows, bytes);
  }
  static constexpr decltype(&move_plane<Wide>) kBySize[] = {
      move_plane<uint8_t>, move_plane<uint16_t>, move_plane<uint32_t>, move_plane<uint64_t>,
      move_plane<Wide>};
  kBySize[__builtin_ctzll(size)](to, from, rows, columns);
}

void stream(char* to, const char* from, int64_t bytes) {
  int64_t done = 0;
#ifdef OPWRIGHT_X86_64
  done = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % kCacheLine);
  if (done > bytes) done = 0;
  if (done > 0) std::memcpy(to, from, done);
  for (; done + kCacheLine <= bytes; done += kCacheLine) {
    for (int64_t i = done; i < done + kCacheLine; i += kSize<Register>) {
#ifdef __AVX2__
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i), read<__m256i>(from + i));
#else
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), read<__m128i>(from + i));
#endif
    }
  }
#endif
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace
}  // namespace opwright::cpu::OPWRIGHT_ISA
