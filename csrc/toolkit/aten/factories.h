// New tensors.
#pragma once

#include <functional>

#include "opwright/toolkit/aten/tensor.h"

namespace opwright::aten {

#ifndef OPWRIGHT_PORTED  // There these are stubs.
Tensor empty(IntArrayRef size, TensorOptions options = {}, Tensor::Format format = std::nullopt);
Tensor empty_strided(IntArrayRef size, IntArrayRef stride, TensorOptions options = {});
Tensor full(IntArrayRef size, const Scalar& value, TensorOptions options = {});
inline Tensor zeros(IntArrayRef size, TensorOptions options = {}) {
  return aten::empty(size, options).zero_();
}
inline Tensor ones(IntArrayRef size, TensorOptions options = {}) {
  return aten::empty(size, options).fill_(1);
}

Tensor empty_like(const Tensor& model, TensorOptions options = {},
                  Tensor::Format format = std::nullopt);
inline Tensor full_like(const Tensor& model, const Scalar& value, TensorOptions options = {},
                        Tensor::Format format = std::nullopt) {
  return empty_like(model, options, format).fill_(value);
}
inline Tensor zeros_like(const Tensor& model, TensorOptions options = {},
                         Tensor::Format format = std::nullopt) {
  return full_like(model, 0, options, format);
}
inline Tensor ones_like(const Tensor& model, TensorOptions options = {},
                        Tensor::Format format = std::nullopt) {
  return full_like(model, 1, options, format);
}
#endif

// `deleter` runs when the last tensor over `data` is gone, on any thread.
using Deleter = std::function<void(void*)>;
Tensor from_blob(void* data, IntArrayRef size, IntArrayRef stride, Deleter deleter,
                 TensorOptions options = {});
inline Tensor from_blob(void* data, IntArrayRef size, IntArrayRef stride,
                        TensorOptions options = {}) {
  return from_blob(data, size, stride, nullptr, options);
}
inline Tensor from_blob(void* data, IntArrayRef size, Deleter deleter, TensorOptions options = {}) {
  return from_blob(data, size, IntSpan(dense_strides(size)), std::move(deleter), options);
}
inline Tensor from_blob(void* data, IntArrayRef size, TensorOptions options = {}) {
  return from_blob(data, size, Deleter(), options);
}

}  // namespace opwright::aten
