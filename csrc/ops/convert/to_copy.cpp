// `_to_copy`: allocating a result with the options asked for, and copying into it.
#include "ops/_to_copy.h"
#include "ops/copy_.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/create/allocate.h"

namespace opwright::kernels {
namespace {

using std::nullopt;
using std::optional;

void check_same_layout(const Tensor& self, optional<Layout> layout) {
  if (layout && layout != self.layout()) {
    fail(ErrorKind::Runtime, "to() cannot change the layout from ", self.layout(), " to ", *layout,
         self.is_sparse() ? ": use to_dense()" : ": use to_sparse()");
  }
}

// Converts a sparse or quantized tensor's elements, and moves what describes them along.
Tensor convert_parts(const Tensor& self, optional<ScalarType> dtype, optional<Device> device,
                     optional<bool> pin_memory, bool non_blocking,
                     optional<MemoryFormat> memory_format) {
  return map_parts(
      self,
      [&](const Tensor& values) {
        return values._to_copy(dtype, nullopt, device, pin_memory, non_blocking, memory_format);
      },
      [&](const Tensor& other) {
        return other._to_copy(nullopt, nullopt, device, pin_memory, non_blocking);
      });
}

}  // namespace

Tensor to_copy_strided(const Tensor& self, optional<ScalarType> dtype, optional<Layout> layout,
                       optional<Device> device, optional<bool> pin_memory, bool non_blocking,
                       optional<MemoryFormat> memory_format) {
  check_same_layout(self, layout);
  const Device target = device.value_or(self.device());
  // Only a copy into pinned memory can really run in the background.
  if (non_blocking && self.is_cuda() && target.is_cpu()) pin_memory = true;
  const Dims strides =
      detail::strides_like(self, target, memory_format.value_or(MemoryFormat::Preserve));
  Tensor result = allocate(self.sizes(), strides, dtype.value_or(self.dtype()), target, pin_memory);
  result.copy_(self, non_blocking);
  return result;
}

Tensor to_copy_sparse(const Tensor& self, optional<ScalarType> dtype, optional<Layout> layout,
                      optional<Device> device, optional<bool> pin_memory, bool non_blocking,
                      optional<MemoryFormat> memory_format) {
  check_same_layout(self, layout);
  check_format_suits_sparse(memory_format);
  return convert_parts(self, dtype, device, pin_memory, non_blocking, nullopt);
}

Tensor to_copy_quantized(const Tensor& self, optional<ScalarType> dtype, optional<Layout> layout,
                         optional<Device> device, optional<bool> pin_memory, bool non_blocking,
                         optional<MemoryFormat> memory_format) {
  check_same_layout(self, layout);
  if (dtype && dtype != self.dtype()) {
    fail(ErrorKind::Type, "to() cannot convert ", self.dtype(), " to ", *dtype,
         ": dequantize() the tensor first");
  }
  return convert_parts(self, nullopt, device, pin_memory, non_blocking, memory_format);
}

}  // namespace opwright::kernels
