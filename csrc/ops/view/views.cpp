// Views that rearrange or repeat dimensions.
#include "ops/as_strided.h"
#include "ops/expand.h"
#include "ops/permute.h"
#include "ops/transpose.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::kernels {

Tensor as_strided(const Tensor& self, std::span<const int64_t> size,
                  std::span<const int64_t> stride, std::optional<int64_t> storage_offset) {
  for (const int64_t step : stride) {
    OPWRIGHT_CHECK(step >= 0, "negative stride ", step, " in ", IntSpan(stride));
  }
  return make_view(self, size, stride, storage_offset.value_or(self.storage_offset()));
}

Tensor permute(const Tensor& self, std::span<const int64_t> dims) {
  OPWRIGHT_CHECK(std::ssize(dims) == self.dim(), "permute(): dims ", IntSpan(dims),
                 " must name each dimension of shape ", self.sizes(), " once");
  Dims sizes;
  Dims strides;
  Dims uses(dims.size());
  for (const int64_t dim : dims) {
    const int64_t d = wrap_dim(dim, self.dim());
    OPWRIGHT_CHECK(++uses[d] == 1, "permute(): dims ", IntSpan(dims), " repeats dimension ", d);
    sizes.push_back(self.size(d));
    strides.push_back(self.stride(d));
  }
  return make_view(self, sizes, strides, self.storage_offset());
}

Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  dim0 = wrap_dim(dim0, self.dim());
  dim1 = wrap_dim(dim1, self.dim());
  Dims dims;
  for (int64_t d = 0; d < self.dim(); ++d) dims.push_back(d);
  if (dim0 != dim1) std::swap(dims[dim0], dims[dim1]);
  return kernels::permute(self, dims);
}

Tensor expand(const Tensor& self, std::span<const int64_t> size) {
  const int64_t added = std::ssize(size) - self.dim();
  Dims sizes(size);
  for (int64_t d = 0; added >= 0 && d < self.dim(); ++d) {
    if (sizes[added + d] == -1) sizes[added + d] = self.size(d);
  }
  checked_numel(sizes);
  Dims strides = broadcast_strides(self.sizes(), self.strides(), sizes);
  // A new dimension of size one gets the stride that `unsqueeze` would give it.
  for (int64_t d = added - 1; d >= 0 && self.dim() > 0; --d) {
    if (sizes[d] == 1) strides[d] = sizes[d + 1] * strides[d + 1];
  }
  return make_view(self, sizes, strides, self.storage_offset());
}

}  // namespace opwright::kernels
