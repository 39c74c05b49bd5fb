// Choosing C++ types from dtypes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "opwright/core/numeric/element_types.h"

namespace opwright::detail {

[[noreturn, gnu::cold]] void fail_dtype(ScalarType given,
                                        std::initializer_list<ScalarType> allowed);

template <class T>
using Accumulator =
    std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, uint64_t>, int64_t, Promoted<T>>;

template <class T, class... Rest, class Function>
decltype(auto) call_for(ScalarType dtype, Function& function) {
  if constexpr (sizeof...(Rest) > 0) {
    if (dtype != kScalarTypeOf<T>) return call_for<Rest...>(dtype, function);
  }
  return function.template operator()<T>();
}

}  // namespace opwright::detail

namespace opwright::toolkit {

// The type to add up elements in: float for the small floats, and 64 bits for integers and bool.
template <class T>
using acc_t = detail::Accumulator<std::remove_cv_t<T>>;

// Calls `function` for whichever of `Types` is `dtype`, or raises a TypeError that lists them:
//   switch_dtype<float, Half>(x.dtype(), [&]<class T>() { ... });
template <class... Types, class Function>
decltype(auto) switch_dtype(ScalarType dtype, Function&& function) {
  if (((dtype != kScalarTypeOf<Types>) && ...))
    detail::fail_dtype(dtype, {kScalarTypeOf<Types>...});
  return detail::call_for<Types...>(dtype, function);
}

}  // namespace opwright::toolkit
