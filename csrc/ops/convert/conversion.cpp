// `to` and its shorthands: each returns its argument when it can, and otherwise calls `_to_copy`.
#include "ops/_to_copy.h"
#include "ops/clone.h"
#include "ops/contiguous.h"
#include "ops/cpu.h"
#include "ops/cuda.h"
#include "ops/is_pinned.h"
#include "ops/pin_memory.h"
#include "ops/to.h"
#include "ops/type_as.h"
#include "opwright/core/backend.h"
#include "opwright/core/tensor/tensor_parts.h"

namespace opwright::kernels {
namespace {

using std::nullopt;
using std::optional;

bool in_pinned_memory(const TensorBase& self) {
  const Memory& memory = (self.is_sparse() ? self.sparse_parts().values : self).memory();
  return self.is_cpu() && has_backend(kCUDA) && backend(kCUDA).is_pinned(memory);
}

bool meets(const Tensor& self, optional<MemoryFormat> format) {
  return !format || format == MemoryFormat::Preserve || self.has_strides_of(*format);
}

}  // namespace

Tensor to(const Tensor& self, optional<ScalarType> dtype, optional<Layout> layout,
          optional<Device> device, optional<bool> pin_memory, bool non_blocking, bool copy,
          optional<MemoryFormat> memory_format) {
  const bool unchanged =
      (!dtype || dtype == self.dtype()) && (!layout || layout == self.layout()) &&
      (!device || resolve_device(*device) == self.device()) &&
      (pin_memory != true || in_pinned_memory(self)) && meets(self, memory_format);
  if (unchanged && !copy) return self;
  return self._to_copy(dtype, layout, device, pin_memory, non_blocking, memory_format);
}

Tensor to(const Tensor& self, optional<Device> device, optional<ScalarType> dtype,
          bool non_blocking, bool copy, optional<MemoryFormat> memory_format) {
  return kernels::to(self, dtype, nullopt, device, nullopt, non_blocking, copy, memory_format);
}

Tensor to(const Tensor& self, ScalarType dtype, bool non_blocking, bool copy,
          optional<MemoryFormat> memory_format) {
  return kernels::to(self, nullopt, dtype, non_blocking, copy, memory_format);
}

Tensor to(const Tensor& self, const Tensor& tensor, bool non_blocking, bool copy,
          optional<MemoryFormat> memory_format) {
  return kernels::to(self, tensor.device(), tensor.dtype(), non_blocking, copy, memory_format);
}

Tensor cpu(const Tensor& self, optional<MemoryFormat> memory_format) {
  return kernels::to(self, kCPU, nullopt, false, false, memory_format);
}

Tensor cuda(const Tensor& self, optional<Device> device, bool non_blocking,
            optional<MemoryFormat> memory_format) {
  const Device target = device.value_or(kCUDA);
  if (!target.is_cuda()) fail(ErrorKind::Runtime, "Invalid device, must be cuda device");
  return kernels::to(self, target, nullopt, non_blocking, false, memory_format);
}

Tensor type_as(const Tensor& self, const Tensor& other) {
  return kernels::to(self, other, false, false, nullopt);
}

Tensor clone(const Tensor& self, optional<MemoryFormat> memory_format) {
  return self._to_copy(nullopt, nullopt, nullopt, nullopt, false, memory_format);
}

Tensor contiguous(const Tensor& self, MemoryFormat memory_format) {
  if (self.has_strides_of(memory_format)) return self;
  OPWRIGHT_CHECK(memory_format != MemoryFormat::Preserve, "contiguous() needs a format to lay the ",
                 "tensor out in, not ", memory_format);
  return kernels::clone(self, memory_format);
}

Tensor pin_memory(const Tensor& self) {
  return kernels::to(self, nullopt, nullopt, nullopt, true, false, false, nullopt);
}

bool is_pinned(const Tensor& self) { return in_pinned_memory(self); }

}  // namespace opwright::kernels
