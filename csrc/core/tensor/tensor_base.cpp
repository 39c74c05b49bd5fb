#include "opwright/core/tensor/tensor_base.h"

#include "opwright/core/tensor/tensor_parts.h"

namespace opwright {

[[gnu::noinline]] void detail::destroy(TensorImpl* impl) noexcept {
  if (impl->owner != impl) release(impl->owner);
  delete impl->quantizer;
  delete impl->sparse;
  delete impl;
}

void TensorBase::fail_axis(int64_t d) const {
  fail(ErrorKind::Index, "dimension ", d, " is out of range for a tensor of shape ", sizes());
}

void TensorBase::fail_element_type() const {
  fail(ErrorKind::Type, "the kernel's data<T>() is for another dtype than this tensor's ", dtype());
}

void TensorBase::fail_no_data() const {
  fail(ErrorKind::NotImplemented, "the kernel reads elements, but a ",
       is_sparse() ? "sparse" : "Meta", " tensor has no block of them");
}

}  // namespace opwright
