// What indexing, sparse and quantized operators do to one element, on the CPU and on the GPU alike.
// Each function is given the address of that element in each operand, in the order of its comment.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/visit.h"
#include "opwright/ops/quantized/affine.h"

namespace opwright::elements {

using Addresses = char* const*;

template <class T>
OPWRIGHT_HOST_DEVICE T& at(char* address) {
  return *reinterpret_cast<T*>(address);
}

// The work from one entry of a list of bounds up to the next.
struct Range {
  int64_t begin;
  int64_t end;
};

// (range, lowest, highest)
struct Extremes {
  const int64_t* values;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    const auto [begin, end] = at<Range>(operands[0]);
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (int64_t i = begin; i < end; ++i) {
      lowest = values[i] < lowest ? values[i] : lowest;
      highest = values[i] > highest ? values[i] : highest;
    }
    at<int64_t>(operands[1]) = lowest;
    at<int64_t>(operands[2]) = highest;
  }
};

// Rows of `width` bytes, each of which is set when any of its bytes is.
struct Flags {
  const uint8_t* bytes;
  int64_t width;

  OPWRIGHT_HOST_DEVICE bool is_set(int64_t row) const {
    if (width == 1) return bytes[row] != 0;
    for (int64_t i = row * width; i < (row + 1) * width; ++i) {
      if (bytes[i] != 0) return true;
    }
    return false;
  }

  OPWRIGHT_HOST_DEVICE int64_t count(Range rows) const {
    uint32_t count = 0;  // A range is short, and a narrow sum takes fewer vectors.
    if (width == 1) {
      for (int64_t row = rows.begin; row < rows.end; ++row) count += bytes[row] != 0 ? 1 : 0;
    } else {
      for (int64_t row = rows.begin; row < rows.end; ++row) count += is_set(row) ? 1 : 0;
    }
    return count;
  }
};

// (range, count)
struct CountSet {
  Flags flags;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    at<int64_t>(operands[1]) = flags.count(at<Range>(operands[0]));
  }
};

// (range, the range of `rows` that it fills)
struct ListSet {
  Flags flags;
  int64_t* rows;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    const auto [begin, end] = at<Range>(operands[0]);
    auto [slot, last_slot] = at<Range>(operands[1]);
    // Writing every row, and keeping only those set, leaves no branch for a random mask to defeat.
    for (int64_t row = begin; row < end && slot < last_slot; ++row) {
      rows[slot] = row;
      slot += flags.is_set(row) ? 1 : 0;
    }
  }
};

// (coordinate, row-major position)
struct Coordinate {
  int64_t stride;
  int64_t size;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    const int64_t position = at<int64_t>(operands[1]);
    // Division is several times quicker in 32 bits.
    const bool small = (position | stride | size) <= UINT32_MAX;
    at<int64_t>(operands[0]) = small ? of<uint32_t>(position) : of<int64_t>(position);
  }

  // The last axis needs no quotient, and the first no remainder.
  template <class Integer>
  OPWRIGHT_HOST_DEVICE int64_t of(int64_t position) const {
    auto index = static_cast<Integer>(position);
    if (stride != 1) index /= static_cast<Integer>(stride);
    return index < size ? index : index % static_cast<Integer>(size);
  }
};

// (offset, index)
struct AddOffset {
  int64_t stride;
  int64_t size;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    const int64_t index = at<int64_t>(operands[1]);
    at<int64_t>(operands[0]) += (index < 0 ? index + size : index) * stride;
  }
};

template <size_t kWidth>
OPWRIGHT_HOST_DEVICE void move_bytes(void* to, const void* from) {
  // Complex numbers are aligned only as their parts are.
  constexpr size_t kAlignment = kWidth > 4 ? kWidth / 2 : kWidth;
  memcpy(__builtin_assume_aligned(to, kAlignment), __builtin_assume_aligned(from, kAlignment),
         kWidth);
}

OPWRIGHT_HOST_DEVICE inline void move_element(void* to, const void* from, int64_t width) {
  if (width == 4) return move_bytes<4>(to, from);
  if (width == 2) return move_bytes<2>(to, from);
  if (width == 8) return move_bytes<8>(to, from);
  return width == 1 ? move_bytes<1>(to, from) : move_bytes<16>(to, from);
}

// (result, origin, offset in bytes from the origin)
struct Gather {
  int64_t width;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    move_element(operands[0], operands[1] + at<int64_t>(operands[2]), width);
  }
};

// (value, origin, offset in bytes from the origin)
struct Scatter {
  int64_t width;

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    move_element(operands[1] + at<int64_t>(operands[2]), operands[0], width);
  }
};

template <class T>
OPWRIGHT_HOST_DEVICE T add(T a, T b) {
  if constexpr (SmallFloat<T>) {
    return convert<T>(convert<float>(a) + convert<float>(b));
  } else if constexpr (std::is_integral_v<T>) {
    return convert<T>(convert<uint64_t>(a) + convert<uint64_t>(b));  // wraps, where int64 may not
  } else {
    return a + b;
  }
}

// (range of `entries` that share one offset, origin, value of entry 0)
struct Accumulate {
  ScalarType dtype;
  const int64_t* entries;
  const int64_t* offsets;  // in bytes from the origin, by entry
  int64_t value_stride;    // in bytes

  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    switch (dtype) {  // `visit` throws, which device code cannot.
#define OPWRIGHT_ACCUMULATE_CASE(T, name) \
  case ScalarType::name:                  \
    return sum<T>(operands);
      OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_ACCUMULATE_CASE)
#undef OPWRIGHT_ACCUMULATE_CASE
      default:
        return;
    }
  }

  template <class T>
  OPWRIGHT_HOST_DEVICE void sum(Addresses operands) const {
    const auto [begin, end] = at<Range>(operands[0]);
    T& total = at<T>(operands[1] + offsets[entries[begin]]);
    for (int64_t i = begin; i < end; ++i) {
      total = add(total, load<T>(operands[2] + entries[i] * value_stride));
    }
  }
};

// (result, source, scale, zero point)
template <class To, class From>
struct Rescale {
  OPWRIGHT_HOST_DEVICE void operator()(Addresses operands) const {
    const Affine affine{at<double>(operands[2]), at<int64_t>(operands[3])};
    at<To>(operands[0]) = affine.apply<To>(at<From>(operands[1]));
  }
};

template <class Integer>
using Quantize = Rescale<Integer, float>;
template <class Integer>
using Dequantize = Rescale<float, Integer>;

}  // namespace opwright::elements
