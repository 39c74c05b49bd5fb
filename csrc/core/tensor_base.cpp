#include "opwright/core/tensor_base.h"

#include "opwright/core/tensor_parts.h"

namespace opwright {

void detail::destroy(TensorImpl* impl) noexcept {
  if (impl->owner != impl) release(impl->owner);
  delete impl->quantizer;
  delete impl->sparse;
  delete impl;
}

void TensorBase::fail_axis(int64_t d) const {
  fail(ErrorKind::Index, "dimension ", d, " is out of range for a tensor of shape ", sizes());
}

void TensorBase::fail_element_type(size_t size) const {
  fail(ErrorKind::Type, "data<T>() with a T of ", size, " bytes cannot read a tensor of ", dtype());
}

}  // namespace opwright
