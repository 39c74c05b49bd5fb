// The ways that reductions and atomics combine two values.
#pragma once

#include <type_traits>

#include "opwright/core/numeric/host_device.h"

namespace opwright::toolkit {

// Integers wrap.
struct Sum {
  template <class T>
  OPWRIGHT_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
    } else {
      return static_cast<T>(a + b);
    }
  }
};

// In both, a NaN wins.
struct Min {
  template <class T>
  OPWRIGHT_HOST_DEVICE T operator()(T a, T b) const {
    return b < a || b != b ? b : a;
  }
};

struct Max {
  template <class T>
  OPWRIGHT_HOST_DEVICE T operator()(T a, T b) const {
    return b > a || b != b ? b : a;
  }
};

}  // namespace opwright::toolkit

// Whoever includes this has them unqualified.
namespace opwright {
using toolkit::Max, toolkit::Min, toolkit::Sum;
}  // namespace opwright
