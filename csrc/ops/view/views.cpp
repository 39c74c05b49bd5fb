// The operators that return views.
#include "opwright/toolkit/views.h"
#include "ops/as_strided.h"
#include "ops/expand.h"
#include "ops/permute.h"
#include "ops/reshape.h"
#include "ops/transpose.h"
#include "ops/view.h"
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
  return toolkit::permute(self, dims);
}

Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  return toolkit::transpose(self, dim0, dim1);
}

Tensor expand(const Tensor& self, std::span<const int64_t> size) {
  return toolkit::expand(self, size);
}

Tensor view(const Tensor& self, std::span<const int64_t> size) { return toolkit::view(self, size); }

Tensor view(const Tensor& self, ScalarType dtype) { return toolkit::view_dtype(self, dtype); }

// The operator's `contiguous` also takes quantized tensors, and has the tuned loops.
Tensor reshape(const Tensor& self, std::span<const int64_t> shape) {
  return toolkit::view(detail::can_view(self, shape) ? self : self.contiguous(), shape);
}

}  // namespace opwright::kernels
