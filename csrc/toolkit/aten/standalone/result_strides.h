// The layout that ATen gives the result of an operation on two tensors.
#pragma once

#include <utility>

#include "opwright/toolkit/aten/tensor.h"

namespace opwright::aten::internal {

// Positive if dimension `inner` belongs outside `outer`, and zero if these strides cannot tell.
inline int misorder(IntSpan sizes, IntSpan strides, int64_t inner, int64_t outer) {
  if (strides[inner] == 0 || strides[outer] == 0) return 0;
  if (strides[inner] == strides[outer]) return sizes[inner] > sizes[outer] ? 1 : 0;
  return std::abs(strides[inner]) > std::abs(strides[outer]) ? 1 : -1;
}

// The dimensions lie in the order of the first operand that has one for them.
inline Dims result_strides(IntSpan sizes, const Tensor& a, const Tensor& b) {
  if (a.is_same_size(b)) {
    for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
      if (a.is_contiguous(format) && b.is_contiguous(format)) return dense_strides(sizes, format);
    }
    if (a.is_non_overlapping_and_dense() && a.strides() == b.strides()) return Dims(a.strides());
  }
  const Dims first = broadcast_strides(a.sizes(), a.strides(), sizes);
  const Dims second = broadcast_strides(b.sizes(), b.strides(), sizes);
  Dims fastest_first;
  bool is_row_major = true;
  for (int64_t d = std::ssize(sizes) - 1; d >= 0; --d) {
    size_t place = fastest_first.size();
    fastest_first.push_back(d);
    for (size_t before = place; before-- > 0;) {
      int verdict = misorder(sizes, first, fastest_first[before], d);
      if (verdict == 0) verdict = misorder(sizes, second, fastest_first[before], d);
      if (verdict < 0) break;
      if (verdict == 0) continue;
      std::swap(fastest_first[before], fastest_first[std::exchange(place, before)]);
      is_row_major = false;
    }
  }
  Dims strides = dense_strides(sizes);
  for (int64_t step = 0, stride = 1; !is_row_major && step < std::ssize(sizes); ++step) {
    strides[fastest_first[step]] = stride;
    stride *= sizes[fastest_first[step]];
  }
  return strides;
}

}  // namespace opwright::aten::internal
