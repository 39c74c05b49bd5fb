// The same bytes under another shape or dtype.
#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/tensors.h"
#include "opwright/toolkit/views.h"

namespace opwright::toolkit {
namespace {

// `shape` with its -1, if it has one, worked out.
Dims resolve_shape(IntSpan shape, const TensorBase& self) {
  Dims sizes(shape);
  int64_t* unknown = nullptr;
  for (int64_t& size : sizes) {
    if (size != -1) continue;
    OPWRIGHT_CHECK(unknown == nullptr, "shape ", shape, " has more than one -1");
    unknown = &size;
    size = 1;
  }
  const int64_t known = checked_numel(sizes);
  OPWRIGHT_CHECK(unknown == nullptr || known > 0, "the -1 in shape ", shape, " could be any size");
  OPWRIGHT_CHECK(unknown == nullptr ? known == self.numel() : self.numel() % known == 0, "shape ",
                 shape, " does not fit the ", self.numel(), " elements of shape ", self.sizes());
  if (unknown != nullptr) *unknown = self.numel() / known;
  return sizes;
}

// The strides that visit the same elements in the same order, if any do. From the last dimension
// backwards, each new one is cut from a run of evenly spaced elements, which the old ones extend.
std::optional<Dims> view_strides(const TensorBase& self, IntSpan sizes) {
  if (self.numel() == 0) return sizes == self.sizes() ? Dims(self.strides()) : dense_strides(sizes);
  Dims strides(sizes.size());
  int64_t old_dim = self.dim();
  int64_t run_length = 1;
  int64_t run_stride = old_dim > 0 ? self.stride(old_dim - 1) : 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    while (run_length % sizes[d] != 0) {
      if (self.size(--old_dim) == 1) continue;
      if (run_length == 1) run_stride = self.stride(old_dim);
      if (self.stride(old_dim) != run_stride * run_length) return std::nullopt;
      run_length *= self.size(old_dim);
    }
    strides[d] = run_stride;
    run_stride *= sizes[d];
    run_length /= sizes[d];
  }
  return strides;
}

void check_strided(const TensorBase& self) {
  if (self.is_sparse()) fail(ErrorKind::NotImplemented, "a sparse tensor has no strides to view");
}

}  // namespace

TensorBase view(const TensorBase& self, IntSpan shape) {
  check_strided(self);
  const Dims sizes = resolve_shape(shape, self);
  const std::optional<Dims> strides = view_strides(self, sizes);
  OPWRIGHT_CHECK(strides, "shape ", self.sizes(), " with strides ", self.strides(),
                 " cannot be viewed as ", sizes, ": reshape() would copy it");
  return make_view(self, sizes, *strides, self.storage_offset());
}

TensorBase reshape(const TensorBase& self, IntSpan shape) {
  return view(detail::can_view(self, shape) ? self : contiguous(self), shape);
}

TensorBase view_dtype(const TensorBase& self, ScalarType dtype) {
  check_strided(self);
  if (self.is_quantized()) {
    fail(ErrorKind::Type, "a quantized tensor cannot be viewed as ", dtype, ": use int_repr()");
  }
  const int64_t old_width = self.element_size();
  const int64_t width = element_size(dtype);
  const auto require = [&](bool condition, const char* need) {
    OPWRIGHT_CHECK(condition, "viewing ", self.dtype(), " as ", dtype, " needs ", need,
                   ", but the shape is ", self.sizes(), ", the strides ", self.strides(),
                   " and the offset ", self.storage_offset());
  };
  const auto recount = [&](int64_t count, const char* need) {
    int64_t bytes = 0;
    require(!__builtin_mul_overflow(count, old_width, &bytes) && bytes % width == 0, need);
    return bytes / width;
  };

  Dims sizes(self.sizes());
  Dims strides(self.strides());
  if (width != old_width) {
    require(self.dim() > 0, "more than 0 dimensions");
    require(strides.back() == 1, "a last stride of 1");
    sizes.back() = recount(sizes.back(), "a last dimension of whole elements");
    for (size_t d = 0; d + 1 < strides.size(); ++d) {
      strides[d] = recount(strides[d], "strides of whole elements");
    }
  }
  return make_view(self, sizes, strides, recount(self.storage_offset(), "an aligned start"), dtype);
}

}  // namespace opwright::toolkit

bool opwright::detail::can_view(const TensorBase& self, IntSpan shape) {
  toolkit::check_strided(self);
  return toolkit::view_strides(self, toolkit::resolve_shape(shape, self)).has_value();
}
