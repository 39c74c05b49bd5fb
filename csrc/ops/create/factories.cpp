// New tensors from sizes.
#include "ops/empty.h"
#include "ops/empty_strided.h"
#include "ops/fill_.h"
#include "ops/full.h"
#include "ops/ones.h"
#include "ops/zeros.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/create/allocate.h"

namespace opwright::kernels {
namespace {

using std::optional;
using Sizes = std::span<const int64_t>;

void check_strided(optional<Layout> layout) {
  if (layout == kSparse) {
    fail(ErrorKind::NotImplemented, "only empty() and zeros() can make a tensor of layout ",
         *layout);
  }
}

}  // namespace

Tensor empty_strided(Sizes size, Sizes stride, optional<ScalarType> dtype, optional<Layout> layout,
                     optional<Device> device, optional<bool> pin_memory) {
  check_strided(layout);
  return allocate(size, stride, dtype.value_or(kFloat32), device.value_or(kCPU), pin_memory);
}

Tensor empty(Sizes size, optional<ScalarType> dtype, optional<Layout> layout,
             optional<Device> device, optional<bool> pin_memory,
             optional<MemoryFormat> memory_format) {
  const auto strided = [&](IntSpan sizes, optional<ScalarType> type) {
    const Dims strides = dense_strides(sizes, memory_format.value_or(MemoryFormat::Contiguous));
    return kernels::empty_strided(sizes, strides, type, kStrided, device, pin_memory);
  };
  if (layout != kSparse) return strided(size, dtype);
  OPWRIGHT_CHECK(!memory_format, "a sparse tensor cannot be laid out in ", *memory_format);
  return make_sparse(size, {strided({std::ssize(size), 0}, kInt64), strided({0}, dtype)});
}

Tensor full(Sizes size, const Scalar& fill_value, optional<ScalarType> dtype,
            optional<Layout> layout, optional<Device> device, optional<bool> pin_memory) {
  Tensor result =
      kernels::empty_strided(size, dense_strides(size), dtype.value_or(fill_value.natural_type()),
                             layout, device, pin_memory);
  result.fill_(fill_value);
  return result;
}

Tensor zeros(Sizes size, optional<ScalarType> dtype, optional<Layout> layout,
             optional<Device> device, optional<bool> pin_memory) {
  if (layout == kSparse) {
    return kernels::empty(size, dtype, layout, device, pin_memory, std::nullopt);
  }
  return kernels::full(size, 0.0, dtype, layout, device, pin_memory);
}

Tensor ones(Sizes size, optional<ScalarType> dtype, optional<Layout> layout,
            optional<Device> device, optional<bool> pin_memory) {
  return kernels::full(size, 1.0, dtype, layout, device, pin_memory);
}

}  // namespace opwright::kernels
