#include "opwright/core/tensor/tensor_parts.h"

#include "opwright/core/tensor/factory.h"

namespace opwright {
namespace {

void check_part(const char* name, const TensorBase& part, ScalarType dtype, Device device) {
  if (part.dtype() != dtype || part.is_sparse()) {
    fail(ErrorKind::Type, name, " must be a strided tensor of ", dtype, ", not a ", part.layout(),
         " one of ", part.dtype());
  }
  if (part.device() != device) {
    fail(ErrorKind::Runtime, name, " must be on ", device, ", not ", part.device());
  }
}

void check_channels(const char* name, const TensorBase& part, int64_t channels) {
  OPWRIGHT_CHECK(part.sizes() == IntSpan{channels}, name, " has shape ", part.sizes(),
                 ", expected (", channels, ",): one for each channel");
}

}  // namespace

TensorBase make_sparse(IntSpan sizes, SparseParts parts) {
  const auto& [indices, values] = parts;
  const int64_t numel = checked_numel(sizes);
  const DispatchKey key = compute_dispatch_key(values.dtype(), kSparse, values.device().type());
  check_part("values", values, values.dtype(), values.device());
  check_part("indices", indices, kInt64, values.device());
  OPWRIGHT_CHECK(indices.dim() == 2 && static_cast<size_t>(indices.size(0)) <= sizes.size(),
                 "indices has shape ", indices.sizes(), ", expected (sparse dimensions, entries) ",
                 "for a tensor of shape ", sizes);
  Dims expected{indices.size(1)};
  for (const int64_t size : sizes.subspan(indices.size(0))) expected.push_back(size);
  OPWRIGHT_CHECK(values.sizes() == expected, "values has shape ", values.sizes(), ", expected ",
                 expected, " for indices of shape ", indices.sizes(), " and size ", sizes);

  TensorBase tensor(new detail::TensorImpl);
  detail::TensorImpl& impl = *tensor.impl();
  impl.numel = numel;
  impl.device = values.device();
  impl.dtype = values.dtype();
  impl.key = key;
  impl.sizes.assign(sizes);
  impl.strides.resize(sizes.size());
  impl.sparse = new SparseParts(std::move(parts));
  return tensor;
}

TensorBase make_quantized(const TensorBase& integers, ScalarType dtype, Quantizer quantizer) {
  if (!is_quantized(dtype)) fail(ErrorKind::Type, dtype, " is not a quantized dtype");
  check_part("the quantized data", integers, underlying_type(dtype), integers.device());
  if (quantizer.per_channel()) {
    const int64_t channels = integers.size(quantizer.axis);
    quantizer.axis = wrap_dim(quantizer.axis, integers.dim());
    check_part("scales", quantizer.scales, kFloat64, integers.device());
    check_part("zero_points", quantizer.zero_points, kInt64, integers.device());
    check_channels("scales", quantizer.scales, channels);
    check_channels("zero_points", quantizer.zero_points, channels);
  }
  TensorBase tensor =
      make_view(integers, integers.sizes(), integers.strides(), integers.storage_offset());
  detail::TensorImpl& impl = *tensor.impl();
  impl.key = compute_dispatch_key(dtype, kStrided, impl.device.type());
  impl.dtype = dtype;
  impl.quantizer = new Quantizer(std::move(quantizer));
  return tensor;
}

TensorBase integer_view(const TensorBase& quantized) {
  return make_view(quantized, quantized.sizes(), quantized.strides(), quantized.storage_offset(),
                   underlying_type(quantized.dtype()));
}

}  // namespace opwright
