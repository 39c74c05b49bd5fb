#include "opwright/core/call/scratch.h"

#include "opwright/core/call/context.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::scratch {

TensorBase empty(IntSpan sizes, ScalarType dtype, std::optional<Device> device) {
  const detail::AllocatorScope no_result(nullptr);
  return allocate_tensor(sizes, dtype, device.value_or(detail::call_context.device));
}

}  // namespace opwright::scratch
