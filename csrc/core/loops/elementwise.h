// What the CPU loop and the CUDA kernel of an elementwise operator have in common.
#pragma once

#include "opwright/core/loops/strided_loop.h"
#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/factory.h"

namespace opwright {

// What a scalar function sees an element as: small floats compute in float32.
template <class Element>
using Computed = detail::Promoted<Element>;

namespace elementwise {

// A `Scalar` argument, converted once for the whole loop.
template <class Element>
struct Number {
  Number(const Scalar& scalar) : value(scalar.to<Computed<Element>>()) {}

  Computed<Element> value;
};

// A scalar function's result, such that a small float is rounded from it only once.
template <class Output, class Value>
OPWRIGHT_HOST_DEVICE Computed<Output> as_computed(Value result) {
  if constexpr (SmallFloat<Output> && std::is_arithmetic_v<Value>) {
    return detail::float_for_rounding(result);
  } else {
    return convert<Computed<Output>>(result);
  }
}

// Converts to T alone. In braces it deduces nothing, so only a function that is not a template, and
// has a parameter of that very type, accepts it.
template <class T>
struct Exactly {
  template <class U>
    requires std::is_same_v<T, U>
  OPWRIGHT_HOST_DEVICE operator U() const;
};

// The loop over an output, which comes first, and inputs that broadcast to it.
template <class... Inputs>
StridedLoop<sizeof...(Inputs) + 1> loop_over(const TensorBase& output, const Inputs&... inputs) {
  const auto over = [&](const auto&... views) {
    return StridedLoop<sizeof...(Inputs) + 1>({&output, &views...});
  };
  if (((inputs.sizes() == output.sizes()) && ...)) return over(inputs...);
  return over(broadcast_view(inputs, output.sizes())...);
}

}  // namespace elementwise
}  // namespace opwright
