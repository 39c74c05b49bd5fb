// `copy_` and `fill_`: the toolkit's, with loops that are tuned for the CPU at hand.
#include "ops/copy_.h"
#include "ops/fill_.h"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tuned/tuned.h"

namespace opwright::kernels {

const Tensor& copy_any(const Tensor& self, const Tensor& src, bool non_blocking) {
  detail::copy_with(self, src, non_blocking, cpu::tuned_kernels());
  return self;
}

const Tensor& fill_any(const Tensor& self, const Scalar& value) {
  detail::fill_with(self, value, cpu::tuned_kernels());
  return self;
}

const Tensor& fill_from_tensor(const Tensor& self, const Tensor& value) {
  OPWRIGHT_CHECK(value.dim() == 0, "value must have no dimensions, not shape ", value.sizes());
  Tensor(detail::distinct_elements(self)).copy_(value);
  return self;
}

}  // namespace opwright::kernels
