#include "opwright/toolkit/tensors.h"

#include "opwright/core/backend.h"
#include "opwright/core/call/call.h"
#include "opwright/core/call/context.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/cast_routes.h"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tuned/tuned.h"

namespace opwright::toolkit {
namespace {

// Loops that are quick to compile, for a project that lacks the tuned ones.
struct PlainRows {
  template <class To, class From>
  static constexpr bool kIsCheap = false;

  template <class To, class From>
  static void convert(To* __restrict to, const From* __restrict from, int64_t count) {
    for (int64_t i = 0; i < count; ++i) to[i] = opwright::convert<To>(load<From>(from + i));
  }

  template <class From>
  static void prepare_rounding(float* to, const From* from, int64_t count) {
    for (int64_t i = 0; i < count; ++i) to[i] = cpu::routes::rounding_stand_in(from[i]);
  }
};

TensorBase allocate_like(const TensorBase& model, ScalarType dtype, MemoryFormat format) {
  if (model.is_sparse())
    fail(ErrorKind::NotImplemented, "a sparse tensor has no strides to follow");
  return allocate_strided(model.sizes(), detail::strides_like(model, model.device(), format), dtype,
                          model.device());
}

TensorBase zeroed(TensorBase dense) {
  backend(dense.device().type()).zero(dense);
  return dense;
}

}  // namespace

TensorBase empty(IntSpan sizes, ScalarType dtype, std::optional<Device> device) {
  const detail::AllocatorScope no_result(nullptr);
  return allocate_tensor(sizes, dtype, device.value_or(detail::call_context.device));
}

TensorBase zeros(IntSpan sizes, ScalarType dtype, std::optional<Device> device) {
  return zeroed(empty(sizes, dtype, device));
}

TensorBase full(IntSpan sizes, const Scalar& value, ScalarType dtype,
                std::optional<Device> device) {
  TensorBase result = empty(sizes, dtype, device);
  fill(result, value);
  return result;
}

TensorBase empty_like(const TensorBase& model, std::optional<ScalarType> dtype) {
  return allocate_like(model, dtype.value_or(model.dtype()), MemoryFormat::Preserve);
}

TensorBase zeros_like(const TensorBase& model, std::optional<ScalarType> dtype) {
  return zeroed(empty_like(model, dtype));
}

TensorBase clone(const TensorBase& tensor, MemoryFormat format) {
  TensorBase result = allocate_like(tensor, tensor.dtype(), format);
  detail::transfer(result, tensor, true, cpu::kMoves);
  return result;
}

TensorBase contiguous(const TensorBase& tensor, MemoryFormat format) {
  return tensor.has_strides_of(format) ? tensor : clone(tensor, format);
}

TensorBase cast(const TensorBase& tensor, ScalarType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  TensorBase result = empty_like(tensor, dtype);
  copy(result, tensor);
  return result;
}

void fill(const TensorBase& dst, const Scalar& value) {
  if (dst.is_read_only()) detail::fail_read_only("fill", "dst");
  detail::fill_with(dst, value, cpu::kMoves);
}

void copy(const TensorBase& dst, const TensorBase& src) {
  if (dst.is_read_only()) detail::fail_read_only("copy", "dst");
  const cpu::Kernels plain{cpu::routes::find_cast<PlainRows>, cpu::kMoves.move, cpu::kMoves.stream};
  detail::copy_with(dst, src, dst.device() == src.device(),
                    cpu::tuned_kernels != nullptr ? cpu::tuned_kernels() : plain);
}

}  // namespace opwright::toolkit
