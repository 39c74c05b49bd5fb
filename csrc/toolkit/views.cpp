// Views that pick, rearrange or repeat dimensions.
#include "opwright/toolkit/views.h"

#include <utility>

#include "opwright/core/tensor/factory.h"

namespace opwright::toolkit {
namespace {

// Without the dimensions that `drops` picks, and starting `skipped` elements further on.
template <class Drops>
TensorBase without(const TensorBase& self, const Drops& drops, int64_t skipped = 0) {
  Dims sizes;
  Dims strides;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (drops(d)) continue;
    sizes.push_back(self.size(d));
    strides.push_back(self.stride(d));
  }
  return make_view(self, sizes, strides, self.storage_offset() + skipped);
}

}  // namespace

TensorBase narrow(const TensorBase& self, int64_t dim, int64_t start, int64_t length) {
  const int64_t size = self.size(dim);
  const int64_t first = start < 0 ? start + size : start;
  if (first < 0 || length < 0 || length > size - first) {
    fail(ErrorKind::Index, "narrow(): ", length, " elements from ", start, " do not fit dimension ",
         dim, " of shape ", self.sizes());
  }
  Dims sizes(self.sizes());
  sizes[wrap_dim(dim, self.dim())] = length;
  // With a negative stride, the place after the last element is outside the storage.
  const int64_t skipped = length == 0 || self.numel() == 0 ? 0 : first * self.stride(dim);
  return make_view(self, sizes, self.strides(), self.storage_offset() + skipped);
}

TensorBase select(const TensorBase& self, int64_t dim, int64_t index) {
  const int64_t size = self.size(dim);
  if (index < -size || index >= size) {
    fail(ErrorKind::Index, "select(): index ", index, " is out of range for dimension ", dim,
         " of shape ", self.sizes());
  }
  const int64_t axis = wrap_dim(dim, self.dim());
  const int64_t position = index < 0 ? index + size : index;
  return without(
      self, [&](int64_t d) { return d == axis; },
      self.numel() == 0 ? 0 : position * self.stride(axis));
}

TensorBase squeeze(const TensorBase& self) {
  return without(self, [&](int64_t d) { return self.size(d) == 1; });
}

TensorBase squeeze(const TensorBase& self, int64_t dim) {
  const int64_t axis = wrap_dim(dim, self.dim());
  return without(self, [&](int64_t d) { return d == axis && self.size(d) == 1; });
}

TensorBase unsqueeze(const TensorBase& self, int64_t dim) {
  const int64_t axis = wrap_dim(dim, self.dim() + 1);
  Dims sizes(self.sizes());
  Dims strides(self.strides());
  sizes.push_back(1);
  strides.push_back(axis < self.dim() ? self.size(axis) * self.stride(axis) : 1);
  for (int64_t d = self.dim(); d > axis; --d) {
    std::swap(sizes[d], sizes[d - 1]);
    std::swap(strides[d], strides[d - 1]);
  }
  return make_view(self, sizes, strides, self.storage_offset());
}

TensorBase permute(const TensorBase& self, IntSpan dims) {
  OPWRIGHT_CHECK(std::ssize(dims) == self.dim(), "permute(): dims ", dims,
                 " must name each dimension of shape ", self.sizes(), " once");
  Dims sizes;
  Dims strides;
  Dims uses(dims.size());
  for (const int64_t dim : dims) {
    const int64_t d = wrap_dim(dim, self.dim());
    OPWRIGHT_CHECK(++uses[d] == 1, "permute(): dims ", dims, " repeats dimension ", d);
    sizes.push_back(self.size(d));
    strides.push_back(self.stride(d));
  }
  return make_view(self, sizes, strides, self.storage_offset());
}

TensorBase transpose(const TensorBase& self, int64_t dim0, int64_t dim1) {
  dim0 = wrap_dim(dim0, self.dim());
  dim1 = wrap_dim(dim1, self.dim());
  Dims dims;
  for (int64_t d = 0; d < self.dim(); ++d) dims.push_back(d);
  if (dim0 != dim1) std::swap(dims[dim0], dims[dim1]);
  return permute(self, dims);
}

TensorBase expand(const TensorBase& self, IntSpan size) {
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

}  // namespace opwright::toolkit
