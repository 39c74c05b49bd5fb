#include "opwright/toolkit/copy_steps.h"

#include "opwright/core/backend.h"
#include "opwright/core/numeric/complex.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/overlap.h"

namespace opwright::detail {
namespace {

void check_plain(const TensorBase& tensor) {
  if (tensor.is_sparse() || tensor.is_quantized()) {
    fail(ErrorKind::NotImplemented, "elements cannot be copied into or out of a ", tensor.key(),
         " tensor: use to(), or ", tensor.is_sparse() ? "to_dense()" : "dequantize()");
  }
}

void check_cast(ScalarType from, ScalarType to) {
  if (from == to) return;
  if (!is_castable(from) || !is_castable(to)) {
    fail(ErrorKind::Type, "cannot cast ", from, " to ", to);
  }
  if (is_complex(from) && !is_complex(to) && to != kBool) {
    warn(concat("casting ", from, " to ", to, " discards the imaginary part"));
  }
}

}  // namespace

void copy_with(const TensorBase& dst, const TensorBase& src, bool non_blocking,
               const cpu::Kernels& on_cpu, DeviceCopy on_device) {
  check_plain(dst);
  check_plain(src);
  check_cast(src.dtype(), dst.dtype());
  TensorBase source = broadcast_view(src, dst.sizes());
  if (dst.numel() == 0) return;
  OPWRIGHT_CHECK(!repeats_elements(dst), "cannot copy into a tensor of shape ", dst.sizes(),
                 " and strides ", dst.strides(),
                 ", in which several elements share one place: clone() it first");
  if (src.is_meta() && !dst.is_meta()) {
    fail(ErrorKind::NotImplemented, "a meta tensor has no data to copy to ", dst.device());
  }
  if (may_overlap(dst, source)) {
    const bool same_elements = dst.data_ptr() == source.data_ptr() &&
                               dst.dtype() == source.dtype() && dst.strides() == source.strides();
    if (same_elements) return;
    const TensorBase aside =
        allocate_strided(src.sizes(), strides_like(src, src.device(), MemoryFormat::Preserve),
                         src.dtype(), src.device());
    transfer(aside, src, non_blocking, on_cpu, on_device);
    source = broadcast_view(aside, dst.sizes());
  }
  transfer(dst, source, non_blocking, on_cpu, on_device);
}

void fill_with(const TensorBase& dst, const Scalar& value, const cpu::Kernels& on_cpu) {
  const TensorBase target = distinct_elements(dst);
  alignas(Complex<double>) char element[sizeof(Complex<double>)];
  value.store(dst.dtype(), element);
  if (target.numel() == 0) return;
  if (const auto on_device = device_kernels(dst.device().type()).fill) {
    return on_device(target, element);
  }
  const TensorBase repeated =
      borrow_tensor({.data = element}, target.sizes(), Dims(target.dim()), dst.dtype());
  transfer(target, repeated, false, on_cpu);
}

TensorBase distinct_elements(const TensorBase& dst) {
  check_plain(dst);
  if (dst.is_contiguous()) return dst;
  return make_view(dst, distinct_sizes(dst), dst.strides(), dst.storage_offset());
}

Dims strides_like(const TensorBase& model, Device device, MemoryFormat format) {
  if (format != MemoryFormat::Preserve) return dense_strides(model.sizes(), format);
  if (!backend(device.type()).supports_strides()) {
    return dense_strides(model.sizes(), suggest_memory_format(model.sizes(), model.strides()));
  }
  if (!model.is_non_overlapping_and_dense())
    return dense_strides_like(model.sizes(), model.strides());
  // A borrowed array can be dense and still have a negative stride that it never steps along.
  Dims strides(model.strides());
  for (int64_t& stride : strides) stride = stride < 0 ? -stride : stride;
  return strides;
}

}  // namespace opwright::detail
