#include "opwright/core/call/call.h"

#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/overlap.h"
#include "opwright/core/tensor/tensor_parts.h"

namespace opwright::detail {

void fail_mixed_devices(const char* op, const char* first, Device first_device, const char* other,
                        Device other_device) {
  fail(ErrorKind::Runtime, op, "(): ", other, " is on ", other_device, ", expected ", first_device,
       ", the same device as ", first);
}

void fail_read_only(const char* op, const char* name) {
  fail(ErrorKind::Value, op, "(): ", name, " is read-only, but this operator writes to it");
}

void fail_undefined_kernel(const char* overload, const char* kernel) {
  fail(ErrorKind::NotImplemented, overload, " is not implemented: this build does not define ",
       kernel);
}

void CallScope::enter() {
  if (!has_left_cpu_.load(std::memory_order_relaxed)) has_left_cpu_ = true;
  outer_device_ = std::exchange(call_context.device, device_);
}

void CallScope::leave() const { call_context.device = outer_device_.value_or(kCPU); }

void unshare(TensorBase& result, const TensorBase& other) {
  if (!result.is_same(other) && !may_overlap(result, other)) return;
  const auto clone = [](const TensorBase& part) {
    const Dims strides = dense_strides_like(part.sizes(), part.strides());
    TensorBase copy = allocate_strided(part.sizes(), strides, part.dtype(), part.device());
    copy_elements(copy, part);
    return copy;
  };
  result = map_parts(result, clone, clone);
}

}  // namespace opwright::detail
