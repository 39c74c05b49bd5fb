// Sparse tensors in coordinate format: making them, and converting to and from dense ones.
#include <algorithm>
#include <numeric>
#include <vector>

#include "ops/_indices.h"
#include "ops/_nnz.h"
#include "ops/_values.h"
#include "ops/dense_dim.h"
#include "ops/sparse_coo_tensor.h"
#include "ops/sparse_dim.h"
#include "ops/to_dense.h"
#include "ops/to_sparse.h"
#include "ops/zeros.h"
#include "opwright/core/device/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/elements/loop.h"
#include "opwright/ops/index/positions.h"
#include "opwright/toolkit/views.h"

namespace opwright::kernels {
namespace {

const SparseParts& parts_of(const Tensor& self) {
  if (!self.is_sparse()) fail(ErrorKind::Type, "expected a sparse tensor, not a strided one");
  return self.sparse_parts();
}

SparseParts convert_parts(const Tensor& indices, const Tensor& values,
                          std::optional<ScalarType> dtype, std::optional<Device> device) {
  OPWRIGHT_CHECK(indices.dim() == 2, "indices has shape ", indices.sizes(),
                 ", expected (sparse dimensions, entries)");
  const Tensor converted = values.to(device, dtype);
  return {indices.to(converted.device(), kInt64),
          converted.dim() == 0 ? converted.view(IntSpan{1}) : converted};
}

void check_indices(const TensorBase& sparse) {
  const TensorBase& indices = sparse.sparse_parts().indices;
  for (int64_t d = 0; d < indices.size(0); ++d) {
    const auto [lowest, highest] = positions::extremes(toolkit::select(indices, 0, d));
    OPWRIGHT_CHECK(lowest >= 0 && highest < sparse.size(d), "index ", lowest < 0 ? lowest : highest,
                   " is out of range for dimension ", d, " of size ", sparse.size(d));
  }
}

Tensor checked_sparse(IntSpan sizes, SparseParts parts) {
  Tensor sparse = make_sparse(sizes, std::move(parts));
  check_indices(sparse);
  return sparse;
}

Dims smallest_sizes(const SparseParts& parts) {
  Dims sizes;
  for (int64_t d = 0; d < parts.indices.size(0) && sizes.size() <= kMaxDims; ++d) {
    const int64_t highest = positions::extremes(toolkit::select(parts.indices, 0, d)).highest;
    sizes.push_back(std::clamp<int64_t>(highest, -1, INT64_MAX - 1) + 1);
  }
  for (const int64_t size : parts.values.sizes().subspan(1)) sizes.push_back(size);
  return sizes;
}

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
  if (!offsets.is_cpu()) {
    std::stable_sort(entry, entry + count, [&](auto a, auto b) { return offset[a] < offset[b]; });
  }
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

void add_entries(const TensorBase& dense, const SparseParts& parts) {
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

}  // namespace

Tensor sparse_coo_tensor(std::span<const int64_t> size, std::optional<ScalarType> dtype,
                         std::optional<Device> device) {
  return kernels::zeros(size, dtype, kSparse, device, std::nullopt);
}

Tensor sparse_coo_tensor(const Tensor& indices, const Tensor& values,
                         std::optional<ScalarType> dtype, std::optional<Device> device) {
  const SparseParts parts = convert_parts(indices, values, dtype, device);
  return checked_sparse(smallest_sizes(parts), parts);
}

Tensor sparse_coo_tensor(const Tensor& indices, const Tensor& values, std::span<const int64_t> size,
                         std::optional<ScalarType> dtype, std::optional<Device> device) {
  return checked_sparse(size, convert_parts(indices, values, dtype, device));
}

Tensor _indices(const Tensor& self) { return parts_of(self).indices; }

Tensor _values(const Tensor& self) { return parts_of(self).values; }

int64_t _nnz(const Tensor& self) { return parts_of(self).indices.size(1); }

int64_t sparse_dim(const Tensor& self) {
  return self.is_sparse() ? self.sparse_parts().indices.size(0) : 0;
}

int64_t dense_dim(const Tensor& self) { return self.dim() - self.sparse_dim(); }

Tensor to_dense(const Tensor& self, std::optional<ScalarType> dtype) {
  if (!self.is_sparse()) return self.to(dtype);
  // The indices may share memory with a tensor that has been written since.
  check_indices(self);
  const Tensor dense = allocate_tensor(self.sizes(), self.dtype(), self.device());
  dense.fill_(0);
  if (self.sparse_parts().values.numel() > 0) add_entries(dense, self.sparse_parts());
  return dense.to(dtype);
}

Tensor to_sparse(const Tensor& self, std::optional<int64_t> sparse_dim) {
  if (self.is_sparse()) {
    OPWRIGHT_CHECK(sparse_dim.value_or(self.sparse_dim()) == self.sparse_dim(),
                   "the tensor is sparse already, with sparse_dim ", self.sparse_dim());
    return self;
  }
  const int64_t rank = sparse_dim.value_or(self.dim());
  const int64_t fewest = std::min<int64_t>(1, self.dim());
  OPWRIGHT_CHECK(rank >= fewest && rank <= self.dim(), "sparse_dim must be ", fewest, " to ",
                 self.dim(), ", not ", rank);
  const TensorBase indices = positions::nonzero(self, rank);
  if (rank == 0) return make_sparse({}, {indices, self.expand(IntSpan{indices.size(1)}).clone()});
  std::vector<Subscript> rows(rank, {.kind = Subscript::Kind::Tensor});
  for (int64_t d = 0; d < rank; ++d) rows[d].tensor = toolkit::select(indices, 0, d);
  return make_sparse(self.sizes(), {indices, self.__getitem__(rows)});
}

}  // namespace opwright::kernels
