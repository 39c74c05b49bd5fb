// exp and log, which most bodies spend their time in. Unlike the toolkit's they fuse
// multiplications, and work on whole vectors. A number gets the same bits as a lane does.
#pragma once

#include "opwright/bodies/functions.h"

namespace opwright::bodies {

#ifdef __CUDACC__

template <Number T>
OPWRIGHT_INLINE T exp(T x) {
  return ::exp(x);
}
template <Number T>
OPWRIGHT_INLINE T log(T x) {
  return ::log(x);
}

#else

// The terms go in pairs, which halves the chain of operations that wait for one another.
template <class V, class... Rest>
OPWRIGHT_INLINE V polynomial(V x, double first, double second, Rest... rest) {
  const V pair = fma(x, fill<V>(second), fill<V>(first));
  if constexpr (sizeof...(rest) == 0) {
    return pair;
  } else if constexpr (sizeof...(rest) == 1) {
    return fma(x * x, fill<V>(rest...), pair);
  } else {
    return fma(x * x, polynomial(x, rest...), pair);
  }
}

template <class V>
struct FloatBits {
  static constexpr bool kIsSingle = sizeof(Element<V>) == 4;
  static constexpr int kFraction = kIsSingle ? 23 : 52;
  static constexpr int kBias = kIsSingle ? 127 : 1023;
  // Adding this rounds a number to an integer, and leaves that in the lowest bits of the sum.
  static constexpr double kRounder = kIsSingle ? 0x1.8p23 : 0x1.8p52;
  // The first part is short enough for its product with any exponent to be exact.
  static constexpr double kLn2High = kIsSingle ? 0x1.62e4p-1 : 0x1.62e42fefa2p-1;
  static constexpr double kLn2Low = kIsSingle ? 0x1.7f7d1cp-20 : 0x1.9ef35793c7673p-41;

  using Word = std::make_unsigned_t<Bits<V>>;
  using Words = With<Word, V>;

  OPWRIGHT_INLINE static Words of(V x) { return reinterpret<Word>(x); }
  OPWRIGHT_INLINE static Words of_number(double x) { return of(fill<V>(x)); }
  OPWRIGHT_INLINE static V real(Words x) { return reinterpret<Element<V>>(x); }
};

// x * 2^k, rounded once. `rounded` is k plus the rounder.
template <class V>
OPWRIGHT_INLINE V times_power_of_two(V x, V k, V rounded) {
  using F = FloatBits<V>;
  using W = typename F::Words;
#if defined(OPWRIGHT_HAS_LANES) && defined(__AVX512F__)
  if constexpr (Register<V> && sizeof(V) == 64 && F::kIsSingle) return _mm512_scalef_ps(x, k);
  if constexpr (Register<V> && sizeof(V) == 64 && !F::kIsSingle) return _mm512_scalef_pd(x, k);
#endif
  static_cast<void>(k);
  // At either end 2^k itself is out of range, so it is applied in halves.
  const W twice_biased = F::of(rounded) - F::of_number(F::kRounder) + fill<W>(2 * F::kBias);
  const W first = twice_biased >> fill<W>(1);
  return x * F::real(first << fill<W>(F::kFraction)) *
         F::real((twice_biased - first) << fill<W>(F::kFraction));
}

template <class V>
OPWRIGHT_INLINE V exp(V given) {
  using F = FloatBits<V>;
  const V least = fill<V>(F::kIsSingle ? -104 : -746);
  const V x = smaller(larger(given, least), fill<V>(F::kIsSingle ? 89 : 710));
  const V rounded = fma(x, fill<V>(1.4426950408889634), fill<V>(F::kRounder));
  const V k = rounded - fill<V>(F::kRounder);
  const V r = fma(k, fill<V>(-F::kLn2Low), fma(k, fill<V>(-F::kLn2High), x));
  V p;
  if constexpr (F::kIsSingle) {
    p = polynomial(r, 1, 1, 0.49999997, 0.16666543, 0.04166751, 0.008366551, 0.0013863922);
  } else {
    p = polynomial(r, 1, 1, 0.5, 0.16666666666666677, 0.04166666666666661, 0.008333333333321442,
                   0.001388888888892384, 0.0001984126988657716, 2.4801587237406402e-05,
                   2.7557243768273496e-06, 2.7557353028264946e-07, 2.510918904393462e-08,
                   2.0889453419923508e-09);
  }
  // Underflowing takes some processors a hundred times as long as multiplying zero.
  return times_power_of_two(select(given < least, V{}, p), k, rounded);
}

template <class V>
OPWRIGHT_INLINE V log(V x) {
  using F = FloatBits<V>;
  using W = typename F::Words;
  const auto is_subnormal = x < fill<V>(F::kIsSingle ? 0x1p-126 : 0x1p-1022);
  const W normal = F::of(select(is_subnormal, x * fill<V>(0x1p54), x));

  // x is 2^k * (1 + f), where 1 + f is within a factor of sqrt(2) of 1.
  const W biased =
      (normal + (F::of_number(1) - F::of_number(0.7071067811865476))) >> fill<W>(F::kFraction);
  const V f = F::real(normal - (biased << fill<W>(F::kFraction)) + F::of_number(1)) - fill<V>(1);
  const V offset =
      select(is_subnormal, fill<V>(F::kRounder + F::kBias + 54), fill<V>(F::kRounder + F::kBias));
  const V k = F::real(F::of_number(F::kRounder) + biased) - offset;

  V result;
  if constexpr (F::kIsSingle) {
    const V series = polynomial(f, -0.5, 0.33333972, -0.2500103, 0.19960661, -0.16586831,
                                0.14949329, -0.14203775, 0.08518541);
    result = fma(k, fill<V>(0.6931471805599453), fma(f * f, series, f));
  } else {
    // log(1 + f) is 2 * atanh(s). Its leading terms are taken in f, which is exact.
    const V s = f / (fill<V>(2) + f);
    const V second = f * f * fill<V>(0.5);
    const V series = polynomial(s * s, 0.6666666666666735, 0.3999999999940989, 0.28571428743485017,
                                0.2222219845623385, 0.1818357065154106, 0.15313882142130478,
                                0.14797701507048808);
    const V rest = fma(s, fma(s * s, series, second), k * fill<V>(F::kLn2Low));
    result = fma(k, fill<V>(F::kLn2High), f - (second - rest));
  }
  const V infinity = fill<V>(kInfinity<double>);
  const V special = select(x == V{}, -infinity, select(x < V{}, fill<V>(kNaN<double>), x));
  return select((V{} < x) & (x < infinity), result, special);
}

#endif

}  // namespace opwright::bodies
