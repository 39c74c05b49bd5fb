#include "opwright/core/tensor/geometry.h"

#include <cstdlib>
#include <utility>

#include "opwright/core/platform/error.h"

namespace opwright {
namespace {

// The dimension that varies `step`th fastest in `format`.
size_t nth_fastest(size_t step, size_t rank, MemoryFormat format) {
  if (format == MemoryFormat::Contiguous) return rank - 1 - step;
  if (step == 0) return 1;
  return step == rank - 1 ? 0 : rank - step;
}

bool has_no_elements(IntSpan sizes) {
  for (const int64_t size : sizes) {
    if (size == 0) return true;
  }
  return false;
}

// Dimensions from fastest to slowest. A zero stride says nothing about order, so that dimension
// keeps its row-major place while the others are sorted around it.
Dims memory_order(IntSpan sizes, IntSpan strides) {
  const size_t rank = sizes.size();
  Dims order(rank);
  for (size_t step = 0; step < rank; ++step) {
    order[step] = static_cast<int64_t>(rank - 1 - step);
    for (size_t place = step, before = step; before-- > 0;) {
      const int64_t ours = std::abs(strides[order[place]]);
      const int64_t theirs = std::abs(strides[order[before]]);
      if (ours == 0 || theirs == 0) continue;
      if (theirs < ours) break;
      if (theirs > ours || sizes[order[before]] > sizes[order[place]]) {
        std::swap(order[before], order[place]);
        place = before;
      }
    }
  }
  return order;
}

}  // namespace

[[gnu::noinline]] int64_t checked_numel(IntSpan sizes) {
  OPWRIGHT_CHECK(sizes.size() <= kMaxDims, "a tensor has at most ", kMaxDims, " dimensions, not ",
                 sizes.size());
  // Zeros are left out of the product, because an empty tensor's strides must not overflow either.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    OPWRIGHT_CHECK(size >= 0, "negative size ", size, " in shape ", sizes);
    empty |= size == 0;
    OPWRIGHT_CHECK(size == 0 || !__builtin_mul_overflow(product, size, &product), "shape ", sizes,
                   " is too large: its number of elements overflows int64");
  }
  return empty ? 0 : product;
}

int64_t wrap_dim(int64_t dim, int64_t rank) {
  const int64_t count = rank > 0 ? rank : 1;
  if (dim < -count || dim >= count) {
    fail(ErrorKind::Index, "dimension ", dim, " is out of range: expected ", -count, " to ",
         count - 1);
  }
  return dim < 0 ? dim + count : dim;
}

Extent byte_extent(IntSpan sizes, IntSpan strides, int64_t element_size) {
  Extent extent{0, element_size};
  bool overflow = false;
  for (size_t d = 0; d < sizes.size(); ++d) {
    int64_t reach = 0;
    overflow |= __builtin_mul_overflow(sizes[d] - 1, strides[d], &reach);
    overflow |= __builtin_mul_overflow(reach, element_size, &reach);
    int64_t& edge = reach < 0 ? extent.begin : extent.end;
    overflow |= __builtin_add_overflow(edge, reach, &edge);
  }
  int64_t length = 0;
  overflow |= __builtin_sub_overflow(extent.end, extent.begin, &length);
  OPWRIGHT_CHECK(!overflow, "shape ", sizes, " with strides ", strides,
                 " is too large: its size in bytes overflows int64");
  return extent;
}

Dims dense_strides(IntSpan sizes) {
  Dims strides;
  int64_t* const items = strides.overwrite(sizes.size());
  uint64_t stride = 1;
  uint64_t all_bits = 0;
  for (size_t d = sizes.size(); d-- > 0;) {
    items[d] = static_cast<int64_t>(stride);
    // Only the row-major format counts an empty dimension as one, as in PyTorch.
    if (sizes[d] != 0) stride *= sizes[d];
    all_bits |= sizes[d] | stride;
  }
  if (all_bits > INT32_MAX || sizes.size() > kMaxDims) [[unlikely]] {
    checked_numel(sizes);
  }
  return strides;
}

Dims dense_strides(IntSpan sizes, MemoryFormat format) {
  if (format == MemoryFormat::Contiguous) return dense_strides(sizes);
  const size_t rank = sizes.size();
  OPWRIGHT_CHECK(format != MemoryFormat::Preserve, format,
                 " needs a tensor to take the order from");
  OPWRIGHT_CHECK(std::cmp_equal(rank, channels_last_rank(format)), format, " needs a tensor of ",
                 channels_last_rank(format), " dimensions, not ", rank);
  checked_numel(sizes);
  Dims strides(rank);
  int64_t stride = 1;
  for (size_t step = 0; step < rank; ++step) {
    const size_t d = nth_fastest(step, rank, format);
    strides[d] = stride;
    stride *= sizes[d];
  }
  return strides;
}

Dims dense_strides_like(IntSpan sizes, IntSpan strides) {
  Dims dense(sizes.size());
  int64_t stride = 1;
  for (const int64_t d : memory_order(sizes, strides)) {
    dense[d] = stride;
    if (sizes[d] != 0) stride *= sizes[d];
  }
  return dense;
}

bool is_contiguous(IntSpan sizes, IntSpan strides, MemoryFormat format) {
  if (format == MemoryFormat::Preserve) format = MemoryFormat::Contiguous;
  const size_t rank = sizes.size();
  const bool row_major = format == MemoryFormat::Contiguous;
  if (!row_major && std::cmp_not_equal(rank, channels_last_rank(format))) return false;
  int64_t expected = 1;
  for (size_t step = 0; step < rank; ++step) {
    const size_t d = nth_fastest(step, rank, format);
    if (sizes[d] != 1 && strides[d] != expected) return row_major && has_no_elements(sizes);
    expected *= sizes[d];
  }
  return true;
}

bool is_non_overlapping_and_dense(IntSpan sizes, IntSpan strides) {
  if (has_no_elements(sizes)) return true;
  int64_t expected = 1;
  for (const int64_t d : memory_order(sizes, strides)) {
    if (sizes[d] != 1 && strides[d] != expected) return false;
    expected *= sizes[d];
  }
  return true;
}

MemoryFormat suggest_memory_format(IntSpan sizes, IntSpan strides) {
  const Dims dense = dense_strides_like(sizes, strides);
  for (const MemoryFormat format :
       {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d}) {
    if (is_contiguous(sizes, dense, format)) return format;
  }
  return MemoryFormat::Contiguous;
}

Dims broadcast_sizes(IntSpan a, IntSpan b) {
  Dims sizes(a.size() >= b.size() ? a : b);
  const IntSpan shorter = a.size() >= b.size() ? b : a;
  for (size_t d = 0; d < shorter.size(); ++d) {
    int64_t& size = sizes[sizes.size() - shorter.size() + d];
    if (size == 1) size = shorter[d];
    OPWRIGHT_CHECK(shorter[d] == size || shorter[d] == 1, "shapes ", a, " and ", b,
                   " cannot be broadcast together");
  }
  return sizes;
}

Dims broadcast_strides(IntSpan sizes, IntSpan strides, IntSpan target) {
  Dims result(target.size());
  bool fits = sizes.size() <= target.size();
  for (size_t d = 0; fits && d < sizes.size(); ++d) {
    const size_t place = target.size() - sizes.size() + d;
    if (sizes[d] == target[place]) result[place] = strides[d];
    fits = sizes[d] == target[place] || sizes[d] == 1;
  }
  OPWRIGHT_CHECK(fits, "shape ", sizes, " cannot be broadcast to ", target);
  return result;
}

}  // namespace opwright
