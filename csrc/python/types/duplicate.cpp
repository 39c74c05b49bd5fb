#include "opwright/python/types/duplicate.h"

#include "opwright/core/backend.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

Dims tidy_strides(const TensorBase& tensor) {
  Dims strides(tensor.strides());
  for (size_t d = 0; d < strides.size(); ++d) {
    if (strides[d] < 0 && (tensor.sizes()[d] == 1 || tensor.numel() == 0)) strides[d] = -strides[d];
  }
  return strides;
}

TensorBase moved_to(const TensorBase& tensor, Device device) {
  if (tensor.device() == device) return tensor;
  const WithoutGil unlocked;
  return opwright::to_device(tensor, device);
}

TensorBase duplicate(const TensorBase& tensor) {
  const WithoutGil unlocked;
  const Device device = tensor.device();
  if (tensor.is_non_overlapping_and_dense()) {
    TensorBase copy =
        allocate_strided(tensor.sizes(), tidy_strides(tensor), tensor.dtype(), device);
    backend(device.type()).copy(spanned_elements(copy), spanned_elements(tensor), false);
    return copy;
  }
  if (tensor.is_meta()) return allocate_tensor(tensor.sizes(), tensor.dtype(), device);
  return opwright::to_device(contiguous_host_copy(to_host(tensor)), device);
}

}  // namespace opwright::python
