#include "opwright/ops/copy/copy.h"

#include "ops/clone.h"
#include "ops/copy_.h"
#include "ops/fill_.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/ops/copy/cpu/copy.h"
#include "opwright/ops/copy/transfer.h"

namespace opwright::kernels {
namespace {

void check_plain(const TensorBase& tensor) {
  if (tensor.is_sparse() || tensor.is_quantized()) {
    fail(ErrorKind::NotImplemented, "elements cannot be copied into or out of a ", tensor.key(),
         " tensor: use to(), or ", tensor.is_sparse() ? "to_dense()" : "dequantize()");
  }
}

void check_writable(const TensorBase& dst) {
  check_plain(dst);
  OPWRIGHT_CHECK(!dst.is_read_only(), "cannot write into a tensor whose memory is read-only");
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

Dims distinct_sizes(const TensorBase& tensor) {
  Dims sizes(tensor.sizes());
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (tensor.strides()[d] == 0 && sizes[d] > 1) sizes[d] = 1;
  }
  return sizes;
}

TensorBase prepare_copy(const TensorBase& dst, const TensorBase& src) {
  check_writable(dst);
  check_plain(src);
  check_cast(src.dtype(), dst.dtype());
  TensorBase source = broadcast_view(src, dst.sizes());
  if (dst.numel() == 0) return {};
  OPWRIGHT_CHECK(!repeats_elements(dst), "cannot copy into a tensor of shape ", dst.sizes(),
                 " and strides ", dst.strides(),
                 ", in which several elements share one place: clone() it first");
  if (!may_overlap(dst, source)) return source;
  const bool same_elements = dst.data_ptr() == source.data_ptr() && dst.dtype() == source.dtype() &&
                             dst.strides() == source.strides();
  return same_elements ? TensorBase() : broadcast_view(Tensor(src).clone(), dst.sizes());
}

TensorBase prepare_fill(const TensorBase& dst) {
  check_writable(dst);
  if (dst.is_contiguous()) return dst;
  return make_view(dst, distinct_sizes(dst), dst.strides(), dst.storage_offset());
}

const Tensor& copy_cpu(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  if (const TensorBase source = prepare_copy(self, src); source.defined()) cpu::copy(self, source);
  return self;
}

const Tensor& copy_meta(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  if (prepare_copy(self, src).defined() && !self.is_meta()) {
    fail(ErrorKind::NotImplemented, "a meta tensor has no data to copy to ", self.device());
  }
  return self;
}

const Tensor& copy_through_host(const Tensor& self, const Tensor& src, bool non_blocking) {
  if (const TensorBase source = prepare_copy(self, src); source.defined()) {
    transfer(self, source, non_blocking);
  }
  return self;
}

const Tensor& fill_from_tensor(const Tensor& self, const Tensor& value) {
  OPWRIGHT_CHECK(value.dim() == 0, "value must have no dimensions, not shape ", value.sizes());
  Tensor(prepare_fill(self)).copy_(value);
  return self;
}

const Tensor& fill_by_copy(const Tensor& self, const Scalar& value) {
  const Tensor target = prepare_fill(self);
  const Tensor element = allocate_tensor({}, self.dtype());
  value.store(self.dtype(), element.data_ptr());
  target.copy_(element);
  return self;
}

}  // namespace opwright::kernels
