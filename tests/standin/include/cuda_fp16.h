// CUDA's half-precision type and its common conversions.
#pragma once

#include "standin/small_float.h"
#include "standin/vectors.h"

struct __half_raw {
  unsigned short x;
};

struct __half : standin::SmallFloat<__half, 10> {
  using SmallFloat::SmallFloat;
  __half() = default;
  __half(__half_raw raw) { bits = raw.x; }
  operator __half_raw() const { return {bits}; }
};
using __half2 = standin::Pair<__half>;
using half = __half;
using half2 = __half2;

inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline float __half2float(__half x) { return x; }
inline __half __ushort_as_half(unsigned short bits) { return __half::from_bits(bits); }
inline unsigned short __half_as_ushort(__half x) { return x.bits; }
inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half __hadd(__half a, __half b) { return a + b; }
inline __half __hsub(__half a, __half b) { return a - b; }
inline __half __hmul(__half a, __half b) { return a * b; }
