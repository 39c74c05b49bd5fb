// The one switch from a run-time dtype to its C++ type.
#pragma once

#include <cstdint>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/platform/error.h"

// Every castable dtype, as X(C++ type, enumerator).
// clang-format off
#define OPWRIGHT_FOR_EACH_CASTABLE(X)                                               \
  X(bool, Bool)                                                                     \
  X(uint8_t, UInt8) X(uint16_t, UInt16) X(uint32_t, UInt32) X(uint64_t, UInt64)     \
  X(int8_t, Int8) X(int16_t, Int16) X(int32_t, Int32) X(int64_t, Int64)             \
  X(Float8_e4m3fn, Float8_e4m3fn) X(Float8_e5m2, Float8_e5m2)                       \
  X(Half, Float16) X(BFloat16, BFloat16) X(float, Float32) X(double, Float64)       \
  X(Complex<float>, Complex64) X(Complex<double>, Complex128)
// clang-format on

namespace opwright {

template <class T>
struct Tag {
  using type = T;
};

namespace detail {

#define OPWRIGHT_SCALAR_TYPE_OF(T, name) \
  constexpr ScalarType scalar_type_of(Tag<T>) { return ScalarType::name; }
OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_SCALAR_TYPE_OF)
#undef OPWRIGHT_SCALAR_TYPE_OF

}  // namespace detail

template <class T>
inline constexpr ScalarType kScalarTypeOf = detail::scalar_type_of(Tag<T>{});

// Calls `function(Tag<T>{})` for the C++ type of a castable dtype:
//   visit(x.dtype(), [&]<class T>(Tag<T>) { ... });
template <class Function>
decltype(auto) visit(ScalarType type, Function&& function) {
  switch (type) {
#define OPWRIGHT_VISIT_CASE(T, name) \
  case ScalarType::name:             \
    return function(Tag<T>{});
    OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_VISIT_CASE)
#undef OPWRIGHT_VISIT_CASE
    default:
      fail(ErrorKind::Type, "values of dtype ", type, " cannot be read or converted");
  }
}

}  // namespace opwright
