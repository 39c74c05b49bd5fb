#include "opwright/ops/sparse/entries.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/elements/loop.h"
#include "opwright/ops/index/positions.h"
#include "opwright/toolkit/tensors.h"
#include "opwright/toolkit/views.h"

namespace opwright::entries {
namespace {

// The entries in the order to add them, cut into ranges that each share one offset.
struct Groups {
  TensorBase entries;
  TensorBase ranges;
};

// A device adds all ranges at once, so there each offset must have only one. Sorting, unlike atomic
// addition, serves every dtype and gives the CPU's sums exactly.
Groups group_by_offset(const TensorBase& offsets) {
  const int64_t count = offsets.numel();
  const TensorBase host_offsets = to_host(offsets);
  const TensorBase entries = allocate_tensor({count}, kInt64);
  const TensorBase bounds = allocate_tensor({count + 1}, kInt64);
  const auto* const offset = host_offsets.data<int64_t>();
  auto* const entry = entries.data<int64_t>();
  auto* const bound = bounds.data<int64_t>();

  std::iota(entry, entry + count, 0);
  std::stable_sort(entry, entry + count, [&](auto a, auto b) { return offset[a] < offset[b]; });
  int64_t groups = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (i == 0 || offset[entry[i]] != offset[entry[i - 1]]) bound[groups++] = i;
  }
  bound[groups] = count;
  return {to_device(entries, offsets.device()),
          positions::ranges(make_view(bounds, {groups + 1}, {1}, 0), offsets.device())};
}

// A view of shape (count, the trailing sizes of `tensor`) whose first dimension goes nowhere.
TensorBase repeat_first_block(const TensorBase& tensor, int64_t leading_dims, int64_t count) {
  Dims sizes{count};
  Dims strides{0};
  for (int64_t d = leading_dims; d < tensor.dim(); ++d) {
    sizes.push_back(tensor.size(d));
    strides.push_back(tensor.stride(d));
  }
  return make_view(tensor, sizes, strides, tensor.storage_offset());
}

void add_on_device(const TensorBase& dense, const SparseParts& parts) {
  const auto& [indices, values] = parts;
  std::vector<positions::Index> rows(indices.size(0));
  for (int64_t d = 0; d < indices.size(0); ++d) rows[d] = {d, toolkit::select(indices, 0, d)};
  const TensorBase offsets = positions::byte_offsets(dense, rows, {indices.size(1)});
  const auto [entries, ranges] = group_by_offset(offsets);

  const TensorBase origins = repeat_first_block(dense, indices.size(0), ranges.numel());
  Dims range_strides(origins.dim());
  range_strides[0] = 1;
  const elements::Accumulate add{dense.dtype(), entries.data<int64_t>(), offsets.data<int64_t>(),
                                 values.stride(0) * values.element_size()};
  elements::for_each(add, {make_view(ranges, origins.sizes(), range_strides, 0), origins,
                           repeat_first_block(values, 1, ranges.numel())});
}

// Adds `count` blocks of `width` elements, each at its offset.
template <class T>
void add_blocks(T* dense, const T* values, const uint64_t* offsets, int64_t count, int64_t width) {
  const auto add = [](T& total, const T* value) { total = elements::add(total, load<T>(value)); };
  if (width == 1) {
    for (int64_t i = 0; i < count; ++i) add(dense[offsets[i]], values + i);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t k = 0; k < width; ++k) add(dense[offsets[i] + k], values + i * width + k);
  }
}

// Reads each index once, in batches whose offsets stay in cache. False if one is out of range.
bool add_on_cpu(const TensorBase& dense, const SparseParts& parts) {
  constexpr int64_t kBatch = 512;
  const TensorBase values = toolkit::contiguous(parts.values);
  const TensorBase& indices = parts.indices;
  const int64_t total = indices.size(1);
  const int64_t width = values.numel() / total;
  const int64_t step = indices.stride(1);
  for (int64_t first = 0; first < total; first += kBatch) {
    const int64_t count = std::min(kBatch, total - first);
    uint64_t offsets[kBatch] = {};
    for (int64_t d = 0; d < indices.size(0); ++d) {
      const int64_t* row = indices.data<int64_t>() + d * indices.stride(0) + first * step;
      const uint64_t size = dense.size(d);
      const uint64_t stride = dense.stride(d);
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) {
        const uint64_t index = row[i * step];
        if (index >= size) return false;
        offsets[i] += index * stride;
      }
    }
    visit(dense.dtype(), [&]<class T>(Tag<T>) {
      add_blocks(dense.data<T>(), values.data<T>() + first * width, offsets, count, width);
    });
  }
  return true;
}

}  // namespace

void check_indices(const TensorBase& sparse) {
  const TensorBase& indices = sparse.sparse_parts().indices;
  for (int64_t d = 0; d < indices.size(0); ++d) {
    const auto [lowest, highest] = positions::extremes(toolkit::select(indices, 0, d));
    OPWRIGHT_CHECK(lowest >= 0 && highest < sparse.size(d), "index ", lowest < 0 ? lowest : highest,
                   " is out of range for dimension ", d, " of size ", sparse.size(d));
  }
}

void add_to(const TensorBase& dense, const TensorBase& sparse) {
  const SparseParts& parts = sparse.sparse_parts();
  const bool has_values = parts.values.numel() > 0;
  if (has_values && dense.is_cpu()) {
    if (add_on_cpu(dense, parts)) return;
    check_indices(sparse);
    fail(ErrorKind::Runtime, "the indices were written while they were being read");
  }
  check_indices(sparse);
  if (has_values) add_on_device(dense, parts);
}

}  // namespace opwright::entries
