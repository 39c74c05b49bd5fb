// Factories, conversions, copies, and the views that may copy or reach the whole storage.
#include <algorithm>

#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/whole_storage.h"
#include "opwright/toolkit/aten/factories.h"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tensors.h"
#include "opwright/toolkit/views.h"

namespace opwright::aten {

using internal::with_aten_errors;

[[maybe_unused]] static const bool asks_for_whole_storage = detail::wants_whole_storage = true;

Tensor empty(IntArrayRef size, TensorOptions options, Tensor::Format format) {
  const MemoryFormat order =
      format.value_or(options.memory_format_opt().value_or(MemoryFormat::Contiguous));
  return with_aten_errors([&] {
    return allocate_tensor(size, from_aten(options.dtype().toScalarType()), options.device(),
                           order);
  });
}

Tensor empty_strided(IntArrayRef size, IntArrayRef stride, TensorOptions options) {
  return with_aten_errors([&] {
    return allocate_strided(size, stride, from_aten(options.dtype().toScalarType()),
                            options.device());
  });
}

Tensor full(IntArrayRef size, const Scalar& value, TensorOptions options) {
  if (!options.has_dtype() && !value.isFloatingPoint()) {
    const bool is_single = value.isComplex() && options.dtype() != kDouble;
    options = options.dtype(is_single ? kComplexFloat : value.type());
  }
  return aten::empty(size, options).fill_(value);
}

Tensor empty_like(const Tensor& model, TensorOptions options, Tensor::Format format) {
  options = model.options().merge_in(options);
  const MemoryFormat order =
      format.value_or(options.memory_format_opt().value_or(MemoryFormat::Preserve));
  const Dims strides =
      with_aten_errors([&] { return detail::strides_like(model, options.device(), order); });
  return empty_strided(model.sizes(), IntSpan(strides), options);
}

Device internal::with_index(Device device) { return resolve_device(device); }

Tensor Tensor::new_empty(IntArrayRef size, TensorOptions given) const {
  return aten::empty(size, options().merge_in(given));
}

Tensor Tensor::contiguous(MemoryFormat format) const {
  if (is_contiguous(format)) return *this;
  TORCH_CHECK(format != MemoryFormat::Preserve, "contiguous() cannot preserve a memory format");
  return clone(format);
}

Tensor Tensor::clone(Format format) const {
  return with_aten_errors(
      [&] { return toolkit::clone(base(), format.value_or(MemoryFormat::Preserve)); });
}

// A format that the strides already suggest needs no copy, even if they have gaps.
Tensor Tensor::to(TensorOptions given, bool non_blocking, bool copy, Format format) const {
  given = options().merge_in(given);
  const MemoryFormat order =
      format.value_or(given.memory_format_opt().value_or(MemoryFormat::Preserve));
  const bool same = internal::with_index(given.device()) == device() && given.dtype() == dtype() &&
                    (order == MemoryFormat::Preserve || order == suggest_memory_format());
  return same && !copy ? *this : empty_like(*this, given, order).copy_(*this, non_blocking);
}

Tensor& Tensor::fill_(const Scalar& value) const {
  // PyTorch checks the number only as a double where it fills one narrow float on the CPU.
  const bool may_overflow = is_cpu() && numel() == 1 && is_floating_point() && element_size() <= 2;
  const ScalarType checked_as = may_overflow ? kDouble : scalar_type();
  with_aten_errors([&] { toolkit::fill(base(), value.fitted_to(checked_as)); });
  return self();
}

// To wait is always allowed.
Tensor& Tensor::copy_(const Tensor& source, bool /*non_blocking*/) const {
  with_aten_errors([&] { toolkit::copy(base(), source.base()); });
  return self();
}

Scalar Tensor::item() const {
  TORCH_CHECK(numel() == 1, "item() needs one element, but the tensor has shape ", sizes());
  const Tensor element = cpu();
  return Scalar::load(base().dtype(), element.data_ptr());
}

Tensor Tensor::view(ScalarType type) const {
  return with_aten_errors([&] { return toolkit::view_dtype(base(), from_aten(type)); });
}

Tensor Tensor::reshape(IntArrayRef shape) const {
  return with_aten_errors([&] { return toolkit::reshape(base(), shape); });
}

Tensor Tensor::flatten(int64_t first, int64_t last) const {
  first = wrap_dim(first, dim());
  last = wrap_dim(last, dim());
  TORCH_CHECK(first <= last, "flatten() cannot start at dimension ", first, " and end at ", last);
  if (dim() == 0) return view({1});
  if (first == last) return *this;
  Dims shape(sizes().first(first + 1));
  for (int64_t d = first + 1; d <= last; ++d) shape.back() *= size(d);
  for (int64_t d = last + 1; d < dim(); ++d) shape.push_back(size(d));
  return reshape(IntSpan(shape));
}

Tensor Tensor::as_strided(IntArrayRef size, IntArrayRef stride,
                          std::optional<int64_t> offset) const {
  TORCH_CHECK(std::ranges::all_of(stride, [](int64_t step) { return step >= 0; }),
              "negative stride in ", stride);
  return with_aten_errors(
      [&] { return make_view(base(), size, stride, offset.value_or(storage_offset())); });
}

}  // namespace opwright::aten
