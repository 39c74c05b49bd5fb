// The one switch from a run-time dtype to its C++ type.
#pragma once

#include "opwright/core/numeric/element_types.h"
#include "opwright/core/platform/error.h"

namespace opwright {

template <class T>
struct Tag {
  using type = T;
};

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
