// The elementary functions that a body takes from the toolkit, whose loops the compiler vectorises.
// They are apart because their headers are slow to compile.
#pragma once

#include "opwright/bodies/functions.h"
#include "opwright/toolkit/math.h"

namespace opwright::bodies {

#define OPWRIGHT_FROM_TOOLKIT(name)                                                           \
  template <class V>                                                                          \
  OPWRIGHT_INLINE V name(V a) {                                                               \
    return each_lane([](Element<V> x) OPWRIGHT_LAMBDA { return toolkit::math::name(x); }, a); \
  }
OPWRIGHT_FROM_TOOLKIT(expm1)
OPWRIGHT_FROM_TOOLKIT(log1p)
OPWRIGHT_FROM_TOOLKIT(tanh)
OPWRIGHT_FROM_TOOLKIT(erf)
#undef OPWRIGHT_FROM_TOOLKIT

}  // namespace opwright::bodies
