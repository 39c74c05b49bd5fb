// What `__half` and `__nv_bfloat16` share. Written apart from Opwright's own conversions.
#pragma once

#include <cmath>

namespace standin {

template <class Self, int kMantissaBits>
struct SmallFloat {
  SmallFloat() = default;
  SmallFloat(double value) : bits(encode(value)) {}

  operator float() const {
    const int exponent = (bits & kInfinity) >> kMantissaBits;
    const int mantissa = bits & (kImplicitBit - 1);
    float size = std::ldexp(static_cast<float>(mantissa + (exponent > 0 ? kImplicitBit : 0)),
                            (exponent > 0 ? exponent : 1) - kBias - kMantissaBits);
    if ((bits & kInfinity) == kInfinity) size = mantissa == 0 ? INFINITY : NAN;
    return (bits & kSign) != 0 ? -size : size;
  }

  static Self from_bits(unsigned short bits) {
    Self result;
    result.bits = bits;
    return result;
  }

  friend Self operator+(Self a, Self b) { return double{a} + double{b}; }
  friend Self operator-(Self a, Self b) { return double{a} - double{b}; }
  friend Self operator*(Self a, Self b) { return double{a} * double{b}; }
  friend Self operator/(Self a, Self b) { return double{a} / double{b}; }
  friend Self operator-(Self a) { return -double{a}; }
  friend Self& operator+=(Self& a, Self b) { return a = a + b; }
  friend Self& operator-=(Self& a, Self b) { return a = a - b; }
  friend Self& operator*=(Self& a, Self b) { return a = a * b; }
  friend Self& operator/=(Self& a, Self b) { return a = a / b; }

  unsigned short bits;

 private:
  static constexpr int kSign = 0x8000;
  static constexpr int kImplicitBit = 1 << kMantissaBits;
  static constexpr int kInfinity = kSign - kImplicitBit;
  static constexpr int kBias = (kInfinity >> kMantissaBits) / 2;

  static unsigned short encode(double value) {
    if (std::isnan(value)) return kSign - 1;
    const double size = std::fabs(value);
    const double exponent = std::fmin(std::fmax(std::logb(size), 1 - kBias), kBias + 1);
    // A carry out of the rounded mantissa lands in the exponent, as it should.
    const double steps = std::nearbyint(size * std::exp2(kMantissaBits - exponent));
    const double code = std::fmin((exponent + kBias - 1) * kImplicitBit + steps, kInfinity);
    return static_cast<int>(code) | (std::signbit(value) ? kSign : 0);
  }
};

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T x, y;
};

}  // namespace standin
