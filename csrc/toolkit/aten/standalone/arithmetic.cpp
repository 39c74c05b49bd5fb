// The few reductions, comparisons and in-place operations that surround kernels.
#include "opwright/core/copy/transfer.h"
#include "opwright/core/numeric/integers.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/overlap.h"
#include "opwright/toolkit/aten/factories.h"
#include "opwright/toolkit/aten/standalone/loops.h"
#include "opwright/toolkit/aten/standalone/result_strides.h"

namespace opwright::aten {

namespace {

using internal::Op;
using internal::Reduction;
using internal::with_aten_errors;

// The other side of an operation: a tensor or a number.
struct Operand {
  Operand(const Tensor& tensor) : tensor(&tensor) {}
  Operand(const Scalar& number) : number(number) {}

  ScalarType type() const { return tensor != nullptr ? tensor->scalar_type() : number.type(); }
  // Whether all its elements are one value in one place.
  bool is_single() const {
    return tensor == nullptr || checked_numel(detail::distinct_sizes(*tensor)) == 1;
  }

  const Tensor* tensor = nullptr;
  Scalar number;
};

const internal::Loops& loops_on(Device device) {
  if (device.is_cpu()) return internal::kCpuLoops;
  TORCH_CHECK_NOT_IMPLEMENTED(device.is_cuda() && &internal::cuda_loops != nullptr,
                              "Opwright's ATen headers do no arithmetic on ", device);
  return internal::cuda_loops();
}

// Bools, integers, then floats.
int rank_of(ScalarType type) {
  const bool is_float = type == kHalf || type == kBFloat16 || type == kFloat || type == kDouble;
  TORCH_CHECK_NOT_IMPLEMENTED(is_float || type <= kLong || type == kBool,
                              "Opwright's ATen headers do no arithmetic on ", type);
  return is_float ? 2 : static_cast<int>(type != kBool);
}

ScalarType computed_as(ScalarType type) {
  return rank_of(type) < 2 ? kLong : type == kDouble ? kDouble : kFloat;
}

// Within a rank a number counts for nothing, and a tensor with no dimensions only beside another.
ScalarType common_type(const Tensor& tensor, const Operand& other) {
  const ScalarType a = tensor.scalar_type();
  const ScalarType b = other.type();
  if (other.tensor == nullptr && b == kDouble && rank_of(a) < 2) {
    return get_default_dtype_as_scalartype();
  }
  if (rank_of(a) != rank_of(b)) return rank_of(a) > rank_of(b) ? a : b;
  if (a == b || other.tensor == nullptr) return a;
  if ((tensor.dim() == 0) != (other.tensor->dim() == 0)) return tensor.dim() == 0 ? b : a;
  if (elementSize(a) != elementSize(b)) return elementSize(a) > elementSize(b) ? a : b;
  return rank_of(a) == 2 ? kFloat : kShort;
}

// Rounded to `type`, on the device of `beside`.
Tensor rounded(const Operand& operand, ScalarType type, const Tensor& beside) {
  if (operand.tensor == nullptr) {
    return aten::full({}, operand.number, beside.options().dtype(operand.type())).to(type);
  }
  const Tensor& given = *operand.tensor;
  TORCH_CHECK(given.device() == beside.device() || (given.is_cpu() && given.dim() == 0),
              "one tensor is on ", beside.device(), " and the other on ", given.device());
  return given.to(beside.device(), type);
}

Tensor widened(const Tensor& tensor) { return tensor.to(computed_as(tensor.scalar_type())); }

StridedLoop<3> loop_over(const Tensor& result, const Tensor& a, const Tensor& b) {
  const Tensor left = a.expand_as(result);
  const Tensor right = b.expand_as(result);
  return StridedLoop<3>({&result, &left, &right});
}

void apply(Op op, const Tensor& result, const Tensor& a, const Tensor& b) {
  const StridedLoop<3> loop = loop_over(result, a, b);
  const DeviceGuard guard(result.device());
  if (loop.numel > 0) loops_on(result.device()).binary(op, from_aten(a.scalar_type()), loop);
}

Tensor compare(Op op, const Tensor& a, const Operand& b, bool swapped = false) {
  const ScalarType type = common_type(a, b);
  const Tensor& beside = b.tensor != nullptr && a.is_cpu() && a.dim() == 0 ? *b.tensor : a;
  const Tensor left = rounded(a, type, beside);
  const Tensor right = rounded(b, type, beside);
  const Dims sizes = with_aten_errors([&] { return broadcast_sizes(left.sizes(), right.sizes()); });
  Tensor result =
      empty_strided(IntSpan(sizes), IntSpan(internal::result_strides(sizes, left, right)),
                    beside.options().dtype(kBool));
  apply(op, result, widened(swapped ? right : left), widened(swapped ? left : right));
  return result;
}

void check_is_writable(const Tensor& target) {
  TORCH_CHECK(!target.is_read_only(), "cannot write into a tensor whose memory is read-only");
}

// Whether PyTorch uses the operand without first rounding it to the narrow float beside it.
bool keeps_precision(Op op, const Tensor& target, const Operand& other) {
  if (!target.is_floating_point()) return false;
  const bool is_number = other.tensor == nullptr;
  if (!target.is_cpu()) return is_number || other.tensor->is_cpu();
  return other.is_single() && (op >= Op::Divide || (op == Op::Multiply && !is_number));
}

Tensor& update(Op op, const Tensor& target, const Operand& other) {
  check_is_writable(target);
  TORCH_CHECK(!repeats_elements(target),
              "cannot write into a tensor in which several elements share one place");
  ScalarType type = common_type(target, other);
  if (op == Op::Divide && rank_of(type) < 2) type = get_default_dtype_as_scalartype();
  TORCH_CHECK(rank_of(type) <= rank_of(target.scalar_type()), "a result of type ", type,
              " cannot be stored as ", target.scalar_type());
  TORCH_CHECK(op != Op::Subtract || (target.dtype() != kBool && other.type() != kBool),
              "bools cannot be subtracted");
  Tensor right = widened(
      rounded(other, keeps_precision(op, target, other) ? computed_as(type) : type, target));
  if (may_overlap(target, right)) right = right.clone();
  right = right.expand_as(target);
  TORCH_CHECK_NOT_IMPLEMENTED(type != kBool || op < Op::Divide, "bools cannot be divided");
  if (op > Op::Divide && rank_of(type) < 2 && target.is_cpu() && target.numel() > 0) {
    TORCH_CHECK(!(right == 0).max().item<bool>(), "integer division by zero");
  }
  const Tensor left = widened(target.to(type));
  apply(op, left, left, right);
  if (!left.is_same(target)) target.copy_(left.to(type));
  return const_cast<Tensor&>(target);
}

Op division(std::optional<std::string_view> rounding) {
  TORCH_CHECK(!rounding || rounding == "trunc" || rounding == "floor",
              "the rounding mode must be 'trunc' or 'floor', not '", *rounding, "'");
  return !rounding ? Op::Divide : rounding == "trunc" ? Op::Truncate : Op::Floor;
}

// Each row of a matrix to one element.
Tensor reduce(Reduction reduction, const Tensor& matrix) {
  Tensor rows = widened(matrix).contiguous();
  const DeviceGuard guard(rows.device());
  do {
    const int64_t per_row = detail::ceil_div(rows.size(1), internal::kChunk);
    const Tensor fewer = rows.new_empty({rows.size(0), per_row});
    loops_on(rows.device())
        .reduce(reduction, from_aten(rows.scalar_type()),
                {rows.data_ptr(), fewer.data_ptr(), rows.size(0), rows.size(1), per_row});
    rows = fewer;
  } while (rows.size(1) > 1);
  return rows;
}

Tensor extreme(Reduction reduction, const Tensor& tensor) {
  TORCH_CHECK(tensor.numel() > 0, "an empty tensor has no least or greatest element");
  // What a stride of zero repeats is read once.
  const Dims sizes = detail::distinct_sizes(tensor);
  const Tensor distinct = make_view(tensor, sizes, tensor.strides(), tensor.storage_offset());
  return reduce(reduction, distinct.reshape({1, -1})).to(tensor.scalar_type()).view(IntArrayRef());
}

}  // namespace

// clang-format off
#define OPWRIGHT_ATEN_WITH(Other)                                                                  \
  Tensor operator==(const Tensor& a, const Other& b) { return compare(Op::Equal, a, b); }          \
  Tensor operator!=(const Tensor& a, const Other& b) { return compare(Op::Unequal, a, b); }        \
  Tensor operator<(const Tensor& a, const Other& b) { return compare(Op::Less, a, b); }            \
  Tensor operator<=(const Tensor& a, const Other& b) { return compare(Op::AtMost, a, b); }         \
  Tensor operator>(const Tensor& a, const Other& b) { return compare(Op::Less, a, b, true); }      \
  Tensor operator>=(const Tensor& a, const Other& b) { return compare(Op::AtMost, a, b, true); }   \
  Tensor& Tensor::add_(const Other& other) const { return update(Op::Add, *this, other); }         \
  Tensor& Tensor::sub_(const Other& other) const { return update(Op::Subtract, *this, other); }    \
  Tensor& Tensor::mul_(const Other& other) const { return update(Op::Multiply, *this, other); }    \
  Tensor& Tensor::div_(const Other& other, std::optional<std::string_view> rounding) const {       \
    return update(division(rounding), *this, other);                                               \
  }
// clang-format on
OPWRIGHT_ATEN_WITH(Tensor)
OPWRIGHT_ATEN_WITH(Scalar)
#undef OPWRIGHT_ATEN_WITH

Tensor& Tensor::masked_fill_(const Tensor& mask, const Scalar& value) const {
  TORCH_CHECK(mask.dtype() == kBool && mask.device() == device(), "a mask must be Bool and on ",
              device(), ", not ", mask.dtype(), " on ", mask.device());
  check_is_writable(*this);
  const Tensor element =
      new_full({}, with_aten_errors([&] { return value.fitted_to(scalar_type()); }));
  const Tensor flags = may_overlap(*this, mask) ? mask.clone() : mask;
  const StridedLoop<3> loop = loop_over(*this, flags, element);
  const DeviceGuard guard(device());
  if (loop.numel > 0) loops_on(device()).masked_copy(element_size(), loop);
  return self();
}

Tensor Tensor::max() const { return extreme(Reduction::Max, *this); }
Tensor Tensor::min() const { return extreme(Reduction::Min, *this); }

Tensor Tensor::sum(IntArrayRef dims, bool keepdim) const {
  Dims summed(std::max<int64_t>(dim(), 1), dims.empty() ? 1 : 0);
  for (const int64_t d : dims)
    TORCH_CHECK(++summed[wrap_dim(d, dim())] == 1, "dims ", dims, " repeats ", d);
  Dims order;
  Dims shape;
  for (int64_t d = 0; d < dim(); ++d) {
    if (summed[d] == 0) order.push_back(d);
    if (summed[d] == 0 || keepdim) shape.push_back(summed[d] == 0 ? size(d) : 1);
  }
  for (int64_t d = 0; d < dim(); ++d) {
    if (summed[d] != 0) order.push_back(d);
  }
  const ScalarType type = rank_of(scalar_type()) < 2 ? kLong : scalar_type();
  if (numel() == 0) return new_zeros(IntSpan(shape), type);
  const Tensor matrix = permute(IntSpan(order)).reshape({checked_numel(shape), -1});
  return reduce(Reduction::Sum, matrix).to(type).view(IntSpan(shape));
}

}  // namespace opwright::aten
