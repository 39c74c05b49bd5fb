// Finding, checking and following the positions that index tensors and masks name.
#pragma once

#include <cstdint>
#include <span>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::positions {

struct Extremes {
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
};

// Of an int64 tensor. One that is empty or on Meta passes every check of its range.
Extremes extremes(const TensorBase& indices);

// The coordinates in the first `rank` dimensions under which anything is non-zero, in row-major
// order, as an int64 tensor of shape (rank, count) on the same device.
TensorBase nonzero(const TensorBase& tensor, int64_t rank);

// `bounds` on `device` as the operand of an element function that reads an `elements::Range`.
TensorBase ranges(const TensorBase& bounds, Device device);

// Indices along one dimension of a tensor: int64, in range, and on that tensor's device.
struct Index {
  int64_t dim;
  TensorBase indices;
};

// For each position in `shape`, to which the indices broadcast, how many bytes lie between the
// first element of `tensor` and the one that they pick.
TensorBase byte_offsets(const TensorBase& tensor, std::span<const Index> indices, IntSpan shape);

}  // namespace opwright::positions
