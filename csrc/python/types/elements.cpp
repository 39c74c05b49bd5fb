#include "opwright/python/types/elements.h"

#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/python/types/duplicate.h"

namespace opwright::python {

Elements::Elements(const TensorBase& tensor) {
  if (tensor.is_sparse()) {
    fail(ErrorKind::Type, "the values of a sparse tensor cannot be read: make it dense first");
  }
  if (tensor.is_meta()) fail(ErrorKind::NotImplemented, "a meta tensor has no values to read");
  host_ = moved_to(tensor, kCPU);
  if (host_.is_quantized() && host_.quantizer().per_channel()) axis_ = host_.quantizer().axis;
}

Scalar Elements::at(Position position) const {
  const char* element =
      static_cast<char*>(host_.data_ptr()) + position.offset * host_.element_size();
  const Scalar value = Scalar::load(underlying_type(host_.dtype()), element);
  if (!host_.is_quantized()) return value;

  const Quantizer& quantizer = host_.quantizer();
  double scale = quantizer.scale;
  int64_t zero_point = quantizer.zero_point;
  if (quantizer.per_channel()) {
    const TensorBase& zero_points = quantizer.zero_points;
    scale = quantizer.scales.data<double>()[position.channel * quantizer.scales.stride(0)];
    zero_point = zero_points.data<int64_t>()[position.channel * zero_points.stride(0)];
  }
  // In float32, which is what dequantizing gives.
  return static_cast<float>(value.real() - static_cast<double>(zero_point)) *
         static_cast<float>(scale);
}

}  // namespace opwright::python
