// The definition of a cast between any two dtypes, shared by the CPU and the GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/host_device.h"
#include "opwright/core/numeric/small_floats.h"

namespace opwright {
namespace detail {

template <class Integer, class Float>
OPWRIGHT_HOST_DEVICE inline Integer truncate_and_saturate(Float value) {
  constexpr int kDigits = std::numeric_limits<Integer>::digits;
  constexpr uint64_t kTopBit = uint64_t{1} << (kDigits - 1);
  constexpr auto kMax = static_cast<Integer>(kTopBit - 1 + kTopBit);
  // Powers of two, since the largest integer itself may not be a Float.
  constexpr Float kEnd = Float{2} * kTopBit;
  constexpr Float kLowest = std::is_signed_v<Integer> ? -kEnd : 0;

  if constexpr (kDigits <= std::numeric_limits<Float>::digits) {
    // Both limits are exact, so a clamp will do. NaN fails every comparison.
    const Float number = std::is_unsigned_v<Integer> || value == value ? value : 0;
    const Float raised = number > kLowest ? number : kLowest;
    return static_cast<Integer>(raised < Float{kMax} ? raised : Float{kMax});
  } else {
    if (value > kLowest && value < kEnd) return static_cast<Integer>(value);
    return value > 0 ? kMax : value < 0 ? static_cast<Integer>(kLowest) : 0;
  }
}

}  // namespace detail

// Floats round once, to nearest even. Float to integer truncates and saturates, and NaN gives 0.
// Integer to integer wraps. Anything non-zero is true. Complex to real keeps the real part.
template <class To, class From>
OPWRIGHT_HOST_DEVICE inline To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_complex_v<To> && is_complex_v<From>) {
    using Part = typename To::value_type;
    return {convert<Part>(value.real), convert<Part>(value.imag)};
  } else if constexpr (is_complex_v<To>) {
    return {convert<typename To::value_type>(value), 0};
  } else if constexpr (is_complex_v<From> && std::is_same_v<To, bool>) {
    return value.real != 0 || value.imag != 0;
  } else if constexpr (is_complex_v<From>) {
    return convert<To>(value.real);
  } else if constexpr (SmallFloat<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return detail::truncate_and_saturate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// Reads an element. Other frameworks let a bool hold any byte, which C++ may not read as `bool`.
template <class T>
OPWRIGHT_HOST_DEVICE inline T load(const void* address) {
  if constexpr (std::is_same_v<T, bool>) {
    return *static_cast<const uint8_t*>(address) != 0;
  } else {
    return *static_cast<const T*>(address);
  }
}

}  // namespace opwright
