// Tensors from data. The binding has borrowed an array, or built a list, before these run.
#include "ops/as_tensor.h"
#include "ops/from_numpy.h"
#include "ops/new_tensor.h"
#include "ops/tensor.h"

namespace opwright::kernels {

using std::nullopt;
using std::optional;

Tensor tensor(const Tensor& data, optional<ScalarType> dtype, optional<Device> device,
              optional<bool> pin_memory) {
  return data._to_copy(dtype, nullopt, device, pin_memory);
}

Tensor new_tensor(const Tensor& self, const Tensor& data, optional<ScalarType> dtype,
                  optional<Device> device, optional<bool> pin_memory) {
  return kernels::tensor(data, dtype.value_or(self.dtype()), device.value_or(self.device()),
                         pin_memory);
}

Tensor as_tensor(const Tensor& data, optional<ScalarType> dtype, optional<Device> device) {
  return data.to(device, dtype);
}

Tensor from_numpy(const Tensor& array) { return array; }

}  // namespace opwright::kernels
