#include "opwright/core/contract/inputs.h"

#include "opwright/core/device_guard.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"

namespace opwright::contract {
namespace {

// New memory under a tensor's sizes and dtype, with any strides and alignment.
TensorBase allocate_like(const TensorBase& tensor, IntSpan strides, int64_t alignment) {
  const int64_t unit = tensor.element_size();
  const Extent extent = byte_extent(tensor.sizes(), strides, 1);
  const TensorBase block = allocate_tensor({extent.end - extent.begin + (alignment - 1) / unit},
                                           tensor.dtype(), tensor.device());
  const int64_t lacking = -(address_of(block) - extent.begin * unit) & (alignment - 1);
  return make_view(block, tensor.sizes(), strides, lacking / unit - extent.begin);
}

// The demanded strides, with each free axis beyond those that follow it, or beyond all that are
// set.
Dims strides_to_meet(const TensorBase& tensor, const Demands& demands, bool beyond_all) {
  const IntSpan sizes = tensor.sizes();
  if (demands.channels_last) {
    const bool is_3d = sizes.size() == 5;
    return dense_strides(sizes, is_3d ? MemoryFormat::ChannelsLast3d : MemoryFormat::ChannelsLast);
  }
  const size_t first = sizes.size() - demands.strides.size();
  const auto demanded = [&](size_t axis) {
    return axis >= first && sizes[axis] > 1 ? demands.strides.begin()[axis - first].size : Value();
  };
  Dims strides(sizes.size());
  Value reach = 1;
  const auto place = [&](size_t axis, Value stride) {
    reach = reach + max(stride, -stride) * (sizes[axis] - 1);
    OPWRIGHT_CHECK(reach.is_integer(), "a copy of shape ", sizes, " would be too large");
    strides[axis] = stride.integer();
  };
  for (size_t axis = 0; beyond_all && axis < sizes.size(); ++axis) {
    if (demanded(axis).is_integer()) place(axis, demanded(axis));
  }
  for (size_t axis = sizes.size(); axis-- > 0;) {
    const bool is_free = !demanded(axis).is_integer();
    if (is_free || !beyond_all) place(axis, is_free ? reach : demanded(axis));
  }
  return strides;
}

template <class Copy>
TensorBase copied(const TensorBase& tensor, const Copy& copy_values) {
  const DeviceGuard guard(tensor.device());
  return map_parts(tensor, copy_values, [](const TensorBase& part) { return part; });
}

}  // namespace

// The tensor's own, if only its address is at fault.
Dims Inputs::strides_of_copy(const Check& check, Operand operand, const Demands& demands) {
  const TensorBase& tensor = *operand.tensor;
  Demands of_strides = demands;
  of_strides.alignment = 1;
  if (check.meets(tensor, of_strides)) return Dims(tensor.strides());
  if (demands.channels_last && tensor.dim() != 4 && tensor.dim() != 5) {
    check.refuse(operand, demands);
  }
  for (const bool beyond_all : {false, true}) {
    const Dims strides = strides_to_meet(tensor, demands, beyond_all);
    const TensorBase trial = make_view(placeholder_storage(kMeta), tensor.sizes(), strides,
                                       -byte_extent(tensor.sizes(), strides, 1).begin);
    if (check.meets(trial, of_strides) && !overlaps_itself(trial)) return strides;
  }
  check.refuse(operand, demands);
}

TensorBase Inputs::copy_to_meet(const Check& check, Operand operand, const Demands& demands) {
  const TensorBase& tensor = *operand.tensor;
  const Dims strides = strides_of_copy(check, operand, demands);
  if (tensor.strides() == IntSpan(strides)) return copy_as_it_lies(tensor, demands.alignment);
  return copied(tensor, [&](const TensorBase& values) {
    TensorBase copy = allocate_like(values, strides, demands.alignment);
    copy_elements(copy, values);
    return copy;
  });
}

// With the same strides, the copy meets whatever the contract asked of the original.
TensorBase Inputs::copy_as_it_lies(const TensorBase& tensor, int64_t alignment) {
  return copied(tensor, [&](const TensorBase& values) {
    TensorBase copy = allocate_like(values, values.strides(), alignment);
    copy_elements(spanned_elements(copy), spanned_elements(values));
    return copy;
  });
}

TensorBase Inputs::on_meta(const Operand& operand) {
  const TensorBase& tensor = *operand.tensor;
  return make_view(placeholder_storage(kMeta), tensor.sizes(), tensor.strides(),
                   tensor.storage_offset(), tensor.dtype());
}

}  // namespace opwright::contract
