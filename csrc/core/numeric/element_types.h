// The C++ type of each castable dtype, and the dtype of each such type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/numeric/small_floats.h"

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
namespace detail {

#define OPWRIGHT_SCALAR_TYPE_OF(T, name) \
  constexpr ScalarType scalar_type_of(std::type_identity<T>) { return ScalarType::name; }
OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_SCALAR_TYPE_OF)
#undef OPWRIGHT_SCALAR_TYPE_OF

}  // namespace detail

template <class T>
inline constexpr ScalarType kScalarTypeOf = detail::scalar_type_of(std::type_identity<T>{});

}  // namespace opwright
