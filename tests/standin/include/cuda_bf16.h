// CUDA's bfloat16 type and its common conversions.
#pragma once

#include "standin/small_float.h"
#include "standin/vectors.h"

struct __nv_bfloat16_raw {
  unsigned short x;
};

struct __nv_bfloat16 : standin::SmallFloat<__nv_bfloat16, 7> {
  using SmallFloat::SmallFloat;
  __nv_bfloat16() = default;
  __nv_bfloat16(__nv_bfloat16_raw raw) { bits = raw.x; }
  operator __nv_bfloat16_raw() const { return {bits}; }
};
using __nv_bfloat162 = standin::Pair<__nv_bfloat16>;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

inline __nv_bfloat16 __float2bfloat16(float x) { return x; }
inline __nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
inline __nv_bfloat16 __double2bfloat16(double x) { return x; }
inline float __bfloat162float(__nv_bfloat16 x) { return x; }
inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) {
  return __nv_bfloat16::from_bits(bits);
}
inline unsigned short __bfloat16_as_ushort(__nv_bfloat16 x) { return x.bits; }
inline __nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return {x, y}; }
inline __nv_bfloat162 __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __bfloat1622float2(__nv_bfloat162 pair) { return {pair.x, pair.y}; }
