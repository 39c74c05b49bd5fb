// Arithmetic on sizes and strides. Strides count elements, and may be zero or negative.
#pragma once

#include <cstdint>

#include "opwright/core/tensor/dims.h"
#include "opwright/core/tensor/layout.h"

namespace opwright {

// The number of elements. Refuses negative sizes, overflow and more than `kMaxDims` dimensions.
int64_t checked_numel(IntSpan sizes);

// A possibly negative dimension number as an index, or an IndexError. A scalar takes 0 and -1.
int64_t wrap_dim(int64_t dim, int64_t rank);

// The bytes that a non-empty tensor spans, as [begin, end) from its first element.
struct Extent {
  int64_t begin;
  int64_t end;
};
Extent byte_extent(IntSpan sizes, IntSpan strides, int64_t element_size);

// The strides of a new tensor in `format`, which must suit the rank.
Dims dense_strides(IntSpan sizes);
Dims dense_strides(IntSpan sizes, MemoryFormat format);

// The strides of a new tensor whose dimensions lie in memory in the same order as these.
Dims dense_strides_like(IntSpan sizes, IntSpan strides);

bool is_contiguous(IntSpan sizes, IntSpan strides, MemoryFormat format);

// Whether the elements fill one block of memory, once each, with the first at its start.
bool is_non_overlapping_and_dense(IntSpan sizes, IntSpan strides);

// The channels-last format that the strides are ordered like, or else the contiguous one.
MemoryFormat suggest_memory_format(IntSpan sizes, IntSpan strides);

// The sizes that both broadcast to, or a ValueError.
Dims broadcast_sizes(IntSpan a, IntSpan b);

// The strides that repeat a tensor to fill `target`, or a ValueError.
Dims broadcast_strides(IntSpan sizes, IntSpan strides, IntSpan target);

}  // namespace opwright
