// Affine quantization, with one scale for a tensor or one for each channel.
#include <cmath>
#include <limits>

#include "ops/dequantize.h"
#include "ops/int_repr.h"
#include "ops/q_per_channel_axis.h"
#include "ops/q_per_channel_scales.h"
#include "ops/q_per_channel_zero_points.h"
#include "ops/q_scale.h"
#include "ops/q_zero_point.h"
#include "ops/quantize_per_channel.h"
#include "ops/quantize_per_tensor.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/ops/elements/loop.h"

namespace opwright::kernels {
namespace {

template <class Function>
auto visit_quantized(ScalarType dtype, const Function& function) {
  if (dtype == kQInt8) return function(Tag<int8_t>{});
  if (dtype == kQUInt8) return function(Tag<uint8_t>{});
  if (dtype == kQInt32) return function(Tag<int32_t>{});
  fail(ErrorKind::Type, "expected a quantized dtype (qint8, quint8 or qint32), not ", dtype);
}

void check_parameters(double scale, int64_t zero_point, ScalarType dtype) {
  OPWRIGHT_CHECK(scale > 0 && std::isnormal(static_cast<float>(scale)),
                 "a scale must be positive and within float32's range, not ", scale);
  visit_quantized(dtype, [&]<class Integer>(Tag<Integer>) {
    using Limits = std::numeric_limits<Integer>;
    OPWRIGHT_CHECK(zero_point >= Limits::min() && zero_point <= Limits::max(), "zero point ",
                   zero_point, " is out of range for ", dtype);
  });
}

// Always copies, so that the caller's later writes do not reach a quantizer.
std::pair<Tensor, Tensor> copy_to_host(const Tensor& scales, const Tensor& zero_points) {
  if (!is_floating_point(scales.dtype()) || !is_integer(zero_points.dtype())) {
    fail(ErrorKind::Type, "scales must be floats and zero points integers, not ", scales.dtype(),
         " and ", zero_points.dtype());
  }
  return {scales.to(kCPU, kFloat64, false, true, MemoryFormat::Contiguous),
          zero_points.to(kCPU, kInt64, false, true, MemoryFormat::Contiguous)};
}

const Quantizer& per_tensor(const Tensor& self) {
  if (!self.is_quantized() || self.quantizer().per_channel()) {
    fail(ErrorKind::Type, "expected a tensor that is quantized per tensor");
  }
  return self.quantizer();
}

const Quantizer& per_channel(const Tensor& self) {
  if (!self.is_quantized() || !self.quantizer().per_channel()) {
    fail(ErrorKind::Type, "expected a tensor that is quantized per channel");
  }
  return self.quantizer();
}

// The scale and the zero point of each element of a quantized tensor.
std::pair<TensorBase, TensorBase> element_parameters(const TensorBase& quantized) {
  const Quantizer& quantizer = quantized.quantizer();
  const auto along_axis = [&](const TensorBase& channels) {
    Dims strides(quantized.dim());
    strides[quantizer.axis] = channels.stride(0);
    return make_view(channels, quantized.sizes(), strides, channels.storage_offset());
  };
  const auto everywhere = [&](const Scalar& value, ScalarType dtype) {
    const Tensor single = allocate_tensor({}, dtype, quantized.device());
    return broadcast_view(single.fill_(value), quantized.sizes());
  };
  if (quantizer.per_channel()) {
    return {along_axis(quantizer.scales), along_axis(quantizer.zero_points)};
  }
  // PyTorch applies a single scale in float32, and a channel's in float64.
  const double scale = static_cast<float>(quantizer.scale);
  return {everywhere(scale, kFloat64), everywhere(quantizer.zero_point, kInt64)};
}

TensorBase allocate_result(const TensorBase& self, ScalarType dtype) {
  return allocate_tensor(self.sizes(), dtype, self.device(),
                         suggest_memory_format(self.sizes(), self.strides()));
}

Tensor quantize(const Tensor& self, ScalarType dtype, Quantizer quantizer) {
  if (self.dtype() != kFloat32 || self.is_sparse()) {
    fail(ErrorKind::Type, "only a strided tensor of float32 can be quantized, not a ",
         self.layout(), " one of ", self.dtype());
  }
  Tensor result =
      make_quantized(allocate_result(self, underlying_type(dtype)), dtype, std::move(quantizer));
  const auto parameters = element_parameters(result);
  visit_quantized(dtype, [&]<class Integer>(Tag<Integer>) {
    elements::for_each(elements::Quantize<Integer>{},
                       {result, self, parameters.first, parameters.second});
  });
  return result;
}

}  // namespace

Tensor quantize_per_tensor(const Tensor& self, double scale, int64_t zero_point, ScalarType dtype) {
  check_parameters(scale, zero_point, dtype);
  return quantize(self, dtype, {.scale = scale, .zero_point = zero_point});
}

Tensor quantize_per_tensor(const Tensor& self, const Tensor& scale, const Tensor& zero_point,
                           ScalarType dtype) {
  OPWRIGHT_CHECK(scale.numel() == 1 && zero_point.numel() == 1, "scale has shape ", scale.sizes(),
                 " and zero_point ", zero_point.sizes(), ", expected one element in each");
  const auto [host_scale, host_point] = copy_to_host(scale, zero_point);
  return kernels::quantize_per_tensor(self, *host_scale.data<double>(), *host_point.data<int64_t>(),
                                      dtype);
}

Tensor quantize_per_channel(const Tensor& self, const Tensor& scales, const Tensor& zero_points,
                            int64_t axis, ScalarType dtype) {
  const Dims channels{self.size(axis)};
  OPWRIGHT_CHECK(scales.sizes() == channels && zero_points.sizes() == channels, "scales has shape ",
                 scales.sizes(), " and zero_points ", zero_points.sizes(), ", expected ", channels,
                 ": one for each channel");
  const auto [host_scales, host_points] = copy_to_host(scales, zero_points);
  for (int64_t i = 0; i < channels[0]; ++i) {
    check_parameters(host_scales.data<double>()[i], host_points.data<int64_t>()[i], dtype);
  }
  return quantize(self, dtype,
                  {.scales = host_scales.to(self.device()),
                   .zero_points = host_points.to(self.device()),
                   .axis = axis});
}

Tensor dequantize(const Tensor& self) {
  if (!self.is_quantized()) return self.to(kFloat32);
  Tensor result = allocate_result(self, kFloat32);
  const auto parameters = element_parameters(self);
  visit_quantized(self.dtype(), [&]<class Integer>(Tag<Integer>) {
    elements::for_each(elements::Dequantize<Integer>{},
                       {result, self, parameters.first, parameters.second});
  });
  return result;
}

Tensor int_repr(const Tensor& self) {
  if (!self.is_quantized()) {
    fail(ErrorKind::Type, "expected a quantized tensor, not one of ", self.dtype());
  }
  return Tensor(integer_view(self)).clone(suggest_memory_format(self.sizes(), self.strides()));
}

double q_scale(const Tensor& self) { return per_tensor(self).scale; }

int64_t q_zero_point(const Tensor& self) { return per_tensor(self).zero_point; }

Tensor q_per_channel_scales(const Tensor& self) { return per_channel(self).scales; }

Tensor q_per_channel_zero_points(const Tensor& self) { return per_channel(self).zero_points; }

int64_t q_per_channel_axis(const Tensor& self) { return per_channel(self).axis; }

}  // namespace opwright::kernels
