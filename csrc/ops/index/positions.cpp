#include "opwright/ops/index/positions.h"

#include <algorithm>
#include <numeric>

#include "ops/contiguous.h"
#include "ops/fill_.h"
#include "ops/to.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/ops/elements/loop.h"
#include "opwright/toolkit/views.h"

namespace opwright::positions {
namespace {

// A scan is cut into chunks that run side by side, and the host combines their few results.
constexpr int64_t kChunk = 1024;

std::span<int64_t> values_of(const TensorBase& vector) {
  return {vector.data<int64_t>(), static_cast<size_t>(vector.numel())};
}

TensorBase chunks(int64_t count, Device device) {
  const TensorBase bounds = allocate_tensor({(count + kChunk - 1) / kChunk + 1}, kInt64);
  int64_t chunk = 0;
  for (int64_t& bound : values_of(bounds)) bound = std::min(kChunk * chunk++, count);
  return ranges(bounds, device);
}

TensorBase rows_set(elements::Flags flags, int64_t row_count, Device device) {
  const TensorBase parts = chunks(row_count, device);
  const TensorBase counts = allocate_tensor(parts.sizes(), kInt64, device);
  elements::for_each(elements::CountSet{flags}, {parts, counts});

  const TensorBase host_counts = to_host(counts);
  const TensorBase bounds = allocate_tensor({parts.numel() + 1}, kInt64);
  const auto [found, slots] = std::pair(values_of(host_counts), values_of(bounds));
  slots[0] = 0;
  std::partial_sum(found.begin(), found.end(), slots.begin() + 1);

  TensorBase rows = allocate_tensor({slots.back()}, kInt64, device);
  elements::for_each(elements::ListSet{flags, rows.data<int64_t>()},
                     {parts, ranges(bounds, device)});
  return rows;
}

}  // namespace

Extremes extremes(const TensorBase& indices) {
  if (indices.numel() == 0 || indices.is_meta()) return {};
  const Tensor values = Tensor(indices).contiguous();
  const TensorBase parts = chunks(values.numel(), values.device());
  const TensorBase found = allocate_tensor({2, parts.numel()}, kInt64, values.device());
  elements::for_each(elements::Extremes{values.data<int64_t>()},
                     {parts, toolkit::select(found, 0, 0), toolkit::select(found, 0, 1)});
  const TensorBase on_host = to_host(found);
  const std::span<int64_t> candidates = values_of(on_host);
  const auto [lowest, highest] = std::minmax_element(candidates.begin(), candidates.end());
  return {*lowest, *highest};
}

TensorBase nonzero(const TensorBase& tensor, int64_t rank) {
  if (tensor.is_meta()) {
    fail(ErrorKind::Runtime, "the result's shape depends on values, which a meta tensor lacks");
  }
  const IntSpan sizes = tensor.sizes().first(rank);
  const Tensor flags = Tensor(tensor).to(kBool, false, false, MemoryFormat::Contiguous);
  const TensorBase rows =
      rows_set({flags.data<uint8_t>(), checked_numel(tensor.sizes().subspan(rank))},
               tensor.numel() == 0 ? 0 : checked_numel(sizes), tensor.device());
  if (rank == 1) return make_view(rows, {1, rows.numel()}, {rows.numel(), 1}, 0);

  TensorBase coordinates = allocate_tensor({rank, rows.numel()}, kInt64, tensor.device());
  const Dims strides = dense_strides(sizes);
  for (int64_t d = 0; d < rank; ++d) {
    elements::for_each(elements::Coordinate{strides[d], sizes[d]},
                       {toolkit::select(coordinates, 0, d), rows});
  }
  return coordinates;
}

TensorBase ranges(const TensorBase& bounds, Device device) {
  return make_view(to_device(bounds, device), {bounds.numel() - 1}, {1}, 0);
}

TensorBase byte_offsets(const TensorBase& tensor, std::span<const Index> indices, IntSpan shape) {
  TensorBase offsets = allocate_tensor(shape, kInt64, tensor.device());
  Tensor(offsets).fill_(0);
  if (tensor.numel() == 0) return offsets;  // whose strides may be too large to multiply
  for (const auto& [dim, index] : indices) {
    const elements::AddOffset add{tensor.stride(dim) * tensor.element_size(), tensor.size(dim)};
    elements::for_each(add, {offsets, broadcast_view(index, shape)});
  }
  return offsets;
}

}  // namespace opwright::positions
