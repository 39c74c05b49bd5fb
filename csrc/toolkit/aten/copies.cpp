// Factories, conversions and copies.
#include <memory>

#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/aten/factories.h"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tensors.h"

namespace opwright::aten {

using internal::as_aten;

Tensor empty(IntArrayRef size, TensorOptions options, Tensor::Format format) {
  const MemoryFormat order =
      format.value_or(options.memory_format_opt().value_or(MemoryFormat::Contiguous));
  return as_aten([&] {
    return allocate_tensor(size, from_aten(options.dtype().toScalarType()), options.device(),
                           order);
  });
}

Tensor empty_strided(IntArrayRef size, IntArrayRef stride, TensorOptions options) {
  return as_aten([&] {
    return allocate_strided(size, stride, from_aten(options.dtype().toScalarType()),
                            options.device());
  });
}

Tensor full(IntArrayRef size, const Scalar& value, TensorOptions options) {
  return aten::empty(size, TensorOptions(to_aten(value.natural_type())).merge_in(options))
      .fill_(value);
}

Tensor empty_like(const Tensor& model, TensorOptions options, Tensor::Format format) {
  options = model.options().merge_in(options);
  const MemoryFormat order =
      format.value_or(options.memory_format_opt().value_or(MemoryFormat::Preserve));
  const Dims strides =
      as_aten([&] { return detail::strides_like(model, options.device(), order); });
  return empty_strided(model.sizes(), IntSpan(strides), options);
}

Tensor from_blob(void* data, IntArrayRef size, IntArrayRef stride, Deleter deleter,
                 TensorOptions options) {
  struct Owner {
    void* data;
    Deleter deleter;
  };
  const opwright::ScalarType type = from_aten(options.dtype().toScalarType());
  Memory memory{.data = data, .device = resolve_device(options.device())};
  if (deleter) {
    memory.context = new Owner{data, std::move(deleter)};
    memory.release = [](const Memory& released) {
      const std::unique_ptr<Owner> owner(static_cast<Owner*>(released.context));
      owner->deleter(owner->data);
    };
  }
  return as_aten([&] { return borrow_tensor(memory, size, stride, type); });
}

Tensor Tensor::new_empty(IntArrayRef size, TensorOptions given) const {
  return aten::empty(size, options().merge_in(given));
}

Tensor Tensor::contiguous(MemoryFormat format) const {
  return as_aten([&] { return toolkit::contiguous(base(), format); });
}

Tensor Tensor::clone(Format format) const {
  return as_aten([&] { return toolkit::clone(base(), format.value_or(MemoryFormat::Preserve)); });
}

// A format that the strides already suggest needs no copy, even if they have gaps.
Tensor Tensor::to(TensorOptions given, bool non_blocking, bool copy, Format format) const {
  given = options().merge_in(given);
  const MemoryFormat order =
      format.value_or(given.memory_format_opt().value_or(MemoryFormat::Preserve));
  const bool stays = given.device() == device() || given.device() == device().type();
  const bool same = stays && given.dtype() == dtype() &&
                    (order == MemoryFormat::Preserve || order == suggest_memory_format());
  return same && !copy ? *this : empty_like(*this, given, order).copy_(*this, non_blocking);
}

Tensor& Tensor::fill_(const Scalar& value) const {
  as_aten([&] { toolkit::fill(base(), value.fitted_to(scalar_type())); });
  return self();
}

// To wait is always allowed.
Tensor& Tensor::copy_(const Tensor& source, bool /*non_blocking*/) const {
  as_aten([&] { toolkit::copy(base(), source.base()); });
  return self();
}

Scalar Tensor::item() const {
  TORCH_CHECK(numel() == 1, "item() needs one element, but the tensor has shape ", sizes());
  const Tensor element = cpu();
  return Scalar::load(base().dtype(), element.data_ptr());
}

bool Tensor::fits_32_bits() const {
  if (numel() == 0) return true;
  const Extent extent = byte_extent(sizes(), strides(), 1);
  return numel() <= INT32_MAX && extent.end - extent.begin <= INT32_MAX;
}

}  // namespace opwright::aten
