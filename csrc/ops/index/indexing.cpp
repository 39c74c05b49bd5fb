// Reading and writing the elements that a subscript selects.
#include "ops/__getitem__.h"
#include "ops/__setitem__.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/overlap.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/elements/loop.h"
#include "opwright/ops/index/selection.h"

namespace opwright::kernels {
namespace {

// Both have the shape of the selection. A selected element lies at its offset from its origin.
struct Places {
  TensorBase origins;
  TensorBase offsets;
};

Places locate(const TensorBase& view, const Selection& selection) {
  const auto& [_, indices, index_shape] = selection;
  const TensorBase offsets = positions::byte_offsets(view, indices, index_shape);
  Dims sizes;
  Dims origin_strides;
  Dims offset_strides;
  const auto append = [&](int64_t size, int64_t origin_stride, int64_t offset_stride) {
    sizes.push_back(size);
    origin_strides.push_back(origin_stride);
    offset_strides.push_back(offset_stride);
  };

  // The indices' shape replaces their dimensions if those are adjacent, and otherwise comes first.
  const bool adjacent = indices.back().dim - indices.front().dim + 1 == std::ssize(indices);
  const int64_t place = adjacent ? indices.front().dim : 0;
  auto next_index = indices.begin();
  for (int64_t d = 0; d < view.dim(); ++d) {
    for (int64_t k = 0; d == place && k < offsets.dim(); ++k) {
      append(offsets.size(k), 0, offsets.stride(k));
    }
    if (next_index != indices.end() && next_index->dim == d) {
      ++next_index;
    } else {
      append(view.size(d), view.stride(d), 0);
    }
  }
  return {make_view(view, sizes, origin_strides, view.storage_offset()),
          make_view(offsets, sizes, offset_strides, 0)};
}

// An assigned value may have more dimensions than its target, if the extra ones have size 1.
Tensor without_leading_ones(const Tensor& value) {
  size_t ones = 0;
  while (ones < value.sizes().size() && value.sizes()[ones] == 1) ++ones;
  return make_view(value, value.sizes().subspan(ones), value.strides().subspan(ones),
                   value.storage_offset());
}

}  // namespace

Tensor get_item(const Tensor& self, std::span<const Subscript> index) {
  const Selection selection = select(self, index);
  if (selection.indices.empty()) return selection.view;
  const auto gather = [&](const TensorBase& view) {
    const auto [origins, offsets] = locate(view, selection);
    TensorBase result = allocate_tensor(origins.sizes(), view.dtype(), view.device());
    elements::for_each(elements::Gather{view.element_size()}, {result, origins, offsets});
    return result;
  };
  return map_parts(selection.view, gather, gather);
}

void set_item(const Tensor& self, std::span<const Subscript> index, const Tensor& value) {
  if (self.is_quantized()) fail(ErrorKind::NotImplemented, "cannot assign to quantized elements");
  const Selection selection = select(self, index);
  const Tensor source = without_leading_ones(value);
  if (selection.indices.empty()) {
    const Tensor target = selection.view;
    source.dim() == 0 ? target.fill_(source) : target.copy_(source);
    return;
  }
  const auto [origins, offsets] = locate(selection.view, selection);
  const bool copy =
      origins.numel() > 0 && source.numel() > 0 && may_overlap(selection.view, source);
  const Tensor values = source.to(self.device(), self.dtype(), false, copy);
  elements::for_each(elements::Scatter{self.element_size()},
                     {broadcast_view(values, origins.sizes()), origins, offsets});
}

}  // namespace opwright::kernels
