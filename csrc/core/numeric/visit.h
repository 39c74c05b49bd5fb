// The one switch from a run-time dtype to its C++ type.
#pragma once

#include <cstdint>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/platform/error.h"

// Every castable dtype, as X(C++ type, enumerator).
#define OPWRIGHT_FOR_EACH_CASTABLE(X) OPWRIGHT_DTYPES(OPWRIGHT_IF_CASTABLE, X)
#define OPWRIGHT_IF_CASTABLE(X, enumerator, name, T, size, category, ...) \
  OPWRIGHT_CASTABLE_##category(X(T, enumerator))
#define OPWRIGHT_CASTABLE_Bool(...) __VA_ARGS__
#define OPWRIGHT_CASTABLE_Unsigned(...) __VA_ARGS__
#define OPWRIGHT_CASTABLE_Signed(...) __VA_ARGS__
#define OPWRIGHT_CASTABLE_Float(...) __VA_ARGS__
#define OPWRIGHT_CASTABLE_Complex(...) __VA_ARGS__
#define OPWRIGHT_CASTABLE_Opaque(...)
#define OPWRIGHT_CASTABLE_Quantized(...)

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
