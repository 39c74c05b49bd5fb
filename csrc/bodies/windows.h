// Lets each lane work along its own row of an array, at nearly the speed of adjacent elements.
//
// A window holds a square tile of the rows, transposed, so that a column is a vector. It moves on
// when a column outside it is asked for.
#pragma once

#include "opwright/bodies/accesses.h"

namespace opwright::bodies {

struct Rows {
  int64_t count;
  int64_t stride;
  int64_t columns;
  int64_t column_stride;
};

template <class Array>
OPWRIGHT_INLINE Rows rows_of(const Array& array, int axis) {
  constexpr int kLast = Array::kRank - 1;
  return {array.size(axis), array.stride(axis), array.size(kLast), array.stride(kLast)};
}

template <size_t Distance, Register V, size_t... I>
OPWRIGHT_INLINE void swap_blocks(V& a, V& b, std::index_sequence<I...> /*lanes*/) {
  constexpr size_t kSize = sizeof...(I);
  const V first =
      __builtin_shufflevector(a, b, ((I & Distance) != 0 ? kSize + I - Distance : I)...);
  b = __builtin_shufflevector(a, b, ((I & Distance) != 0 ? kSize + I : I + Distance)...);
  a = first;
}

template <size_t Distance = 1, Register V, size_t Size>
OPWRIGHT_INLINE void transpose(V (&rows)[Size]) {
#pragma GCC unroll 16
  for (size_t i = 0; i < Size; ++i) {
    if ((i & Distance) == 0)
      swap_blocks<Distance>(rows[i], rows[i | Distance], std::make_index_sequence<Size>{});
  }
  if constexpr (2 * Distance < Size) transpose<2 * Distance>(rows);
}

// Calls `get(row, column)` and `put(column, row, vector)` for each register of an N by N tile.
template <class T, int N, class Get, class Put>
OPWRIGHT_INLINE void transpose_tile(int columns, const Get& get, const Put& put) {
  constexpr int kSide = N * sizeof(T) <= kRegisterBytes ? N : kRegisterBytes / sizeof(T);
  for (int row = 0; row < N; row += kSide) {
    for (int column = 0; column < columns; column += kSide) {
      Lanes<T, kSide> square[kSide];
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) square[i] = get(row + i, column, Lanes<T, kSide>{});
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) put(column + i, row, square[i]);
    }
  }
}

OPWRIGHT_INLINE uint32_t lowest_bits(int64_t count) {
  return count >= 32 ? ~0U : count <= 0 ? 0 : (1U << count) - 1;
}

// This many are quicker to move an element at a time than to transpose a whole tile for.
inline constexpr int kFewColumns = 4;

template <int N, class T>
OPWRIGHT_INLINE Lanes<T, N> column_of(const T* first, int64_t stride) {
  if constexpr (!Register<Lanes<T, N>>) {
    return {column_of<N / 2>(first, stride), column_of<N / 2>(first + N / 2 * stride, stride)};
  } else {
    return [=]<size_t... I>(std::index_sequence<I...>) OPWRIGHT_LAMBDA {
      return Lanes<T, N>{first[static_cast<int64_t>(I) * stride]...};
    }(std::make_index_sequence<N>{});
  }
}

// `start` is the first lane's row, and `row` that row's index.
template <class S, int N>
class Reader {
 public:
  OPWRIGHT_INLINE explicit Reader(const Rows& rows) : rows_(rows) {}

  OPWRIGHT_INLINE auto get(const S* start, int64_t row, int64_t column) {
    if (__builtin_expect(start != start_ || static_cast<uint64_t>(column - first_) >= N, 0)) {
      start_ = start;
      first_ = column & -N;
      refill(tile_, rows_, reinterpret_cast<const T*>(start), row, first_);
    }
    return decode<S>(read<Lanes<T, N>>(tile_[column & (N - 1)]));
  }

 private:
  using T = Raw<S>;

  [[gnu::noinline]] static void refill(T (&tile)[N][N], Rows rows, const T* start, int64_t row,
                                       int64_t first) {
    const uint32_t valid = lowest_bits(rows.count - row) & ~lowest_bits(-row);
    const int columns = static_cast<int>(smaller<int64_t>(rows.columns - first, N));
    const T* corner = start + first * rows.column_stride;
    if (rows.column_stride != 1 || rows.stride == 0) {
      for (int column = 0; column < columns; ++column) {
        const T* from = corner + column * rows.column_stride;
        using V = Lanes<T, N>;
        write(tile[column], rows.stride == 0   ? splat<N>(*from)
                            : rows.stride == 1 ? read<V>(from, valid)
                                               : read_at(from, ramp<N>(0, rows.stride), valid));
      }
      return;
    }
    if (columns <= kFewColumns && (~valid & lowest_bits(N)) == 0) {
      for (int column = 0; column < columns; ++column)
        write(tile[column], column_of<N>(corner + column, rows.stride));
      return;
    }
    const auto put = [&](int column, int lane, auto v)
                         OPWRIGHT_LAMBDA { write(&tile[column][lane], v); };
    if (columns == N && (~valid & lowest_bits(N)) == 0) {
      transpose_tile<T, N>(
          N,
          [&]<class V>(int lane, int column, V) OPWRIGHT_LAMBDA {
            __builtin_prefetch(corner + lane * rows.stride + column + 128 / sizeof(T));
            return read<V>(corner + lane * rows.stride + column);
          },
          put);
    } else {
      transpose_tile<T, N>(
          columns,
          [&]<class V>(int lane, int column, V) OPWRIGHT_LAMBDA {
            return read<V>(corner + lane * rows.stride + column,
                           (valid >> lane & 1) != 0 ? lowest_bits(columns) >> column : 0);
          },
          put);
    }
  }

  Rows rows_;
  const S* start_ = nullptr;
  int64_t first_ = -N;
  alignas(64) T tile_[N][N];
};

// Nothing reaches the array until the window moves or is flushed.
template <class S, int N, bool Adds = false>
class Writer {
 public:
  OPWRIGHT_INLINE explicit Writer(const Rows& rows) : rows_(rows) {}

  template <Vector V, class Active>
  OPWRIGHT_INLINE void put(S* start, int64_t /*row*/, int64_t column, V v, Active active) {
    if (__builtin_expect(start != start_ || static_cast<uint64_t>(column - first_) >= N, 0)) {
      flush();
      start_ = start;
      first_ = column & -N;
    }
    T* const to = tile_.elements[column & (N - 1)];
    uint32_t& written = tile_.written[column & (N - 1)];
    auto raw = encode<S>(v);
    if (written != 0) {
      const auto old = read<decltype(raw)>(to);
      raw = select(active, Adds ? plus(old, raw) : raw, old);
    } else if (Adds) {
      raw = select(active, raw, decltype(raw){});
    }
    write(to, raw);
    written |= bits_of(active);
  }

  OPWRIGHT_INLINE void flush() {
    if (start_ != nullptr)
      empty(tile_, rows_, reinterpret_cast<T*>(start_) + first_ * rows_.column_stride);
  }

 private:
  using T = Raw<S>;

  struct Tile {
    alignas(64) T elements[N][N];
    // For each column, the lanes that have written to it.
    uint32_t written[N] = {};
  };

  [[gnu::noinline]] static void empty(Tile& tile, Rows rows, T* corner) {
    uint32_t lanes = 0;
    uint32_t columns = 0;
    uint32_t common = ~0U;
    for (int column = 0; column < N; ++column) {
      lanes |= tile.written[column];
      common &= tile.written[column] == 0 ? ~0U : tile.written[column];
      columns |= static_cast<uint32_t>(tile.written[column] != 0) << column;
    }
    if (columns >> kFewColumns == 0 && (~common & lowest_bits(N)) == 0 && rows.stride != 1) {
      for (; columns != 0; columns &= columns - 1) {
        const int column = __builtin_ctz(columns);
        T* to = corner + column * rows.column_stride;
#pragma GCC unroll 16
        for (int lane = 0; lane < N; ++lane, to += rows.stride)
          *to = Adds ? plus(*to, tile.elements[column][lane]) : tile.elements[column][lane];
      }
    } else if (rows.column_stride == 1 && lanes == common) {
      transpose_tile<T, N>(
          N,
          [&]<class V>(int column, int lane, V)
              OPWRIGHT_LAMBDA { return read<V>(&tile.elements[column][lane]); },
          [&]<class V>(int lane, int column, V v) OPWRIGHT_LAMBDA {
            T* const to = corner + lane * rows.stride + column;
            const uint32_t bits = (lanes >> lane & 1) != 0 ? columns >> column : 0;
            __builtin_prefetch(to + 128 / sizeof(T), 1);
            write(to, Adds ? plus(read<V>(to, bits), v) : v, bits);
          });
    } else {
      for (int column = 0; column < N; ++column) {
        T* const to = corner + column * rows.column_stride;
        const auto v = read<Lanes<T, N>>(tile.elements[column]);
        if (rows.stride == 1) {
          write(to, Adds ? plus(read<Lanes<T, N>>(to, tile.written[column]), v) : v,
                tile.written[column]);
        } else {
          write_strided<Adds, N>(to, rows.stride, v, tile.written[column]);
        }
      }
    }
    for (uint32_t& each : tile.written) each = 0;
  }

  Rows rows_;
  S* start_ = nullptr;
  int64_t first_ = -N;
  Tile tile_;
};

template <class S, int N>
using Adder = Writer<S, N, true>;

}  // namespace opwright::bodies
