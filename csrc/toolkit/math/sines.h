// sin and cos, for angles of any size.
#pragma once

#include "opwright/toolkit/math/parts.h"

namespace opwright::detail::branchless {

// sin(pi * (size / pi + shift)), for a float's magnitude.
//
// 1 / pi is cut into pieces of 27 bits, whose products with a float are exact in a double. A piece
// whose product is an even integer changes nothing, so the size of the angle says where to start.
[[gnu::always_inline]] inline float shifted_sine(double size, double shift) {
  const auto by_size = [size](double first, double second, double third, double fourth) {
    const double lower = size < 0x1p51 ? first : second;
    const double upper = size < 0x1p105 ? third : fourth;
    return size < 0x1p78 ? lower : upper;
  };
  const double high =
      size * by_size(0x1.45f3068p-2, 0x1.7272208p-28, 0x1.4a7f09cp-55, 0x1.5f47d48p-83);
  const double middle =
      size * by_size(0x1.7272208p-28, 0x1.4a7f09cp-55, 0x1.5f47d48p-83, 0x1.4ddc0d8p-109);
  const double low = size * by_size(0x1.4a7f09d5f47d5p-55, 0x1.5f47d4d377037p-83,
                                    0x1.4ddc0db629599p-109, 0x1.b14acc9e21c82p-136);

  constexpr double kRounder = Format<double>::kRounder;
  const double first_turns = high + kRounder;
  const double left = (high - (first_turns - kRounder)) + shift;
  const double more_turns = (left + middle + low) + kRounder;
  const double f = ((left - (more_turns - kRounder)) + middle) + low;

  const double sine = f * polynomial(f * f, 3.1415926368797584, -5.167709683122863,
                                     2.5500696945778225, -0.598241926746341, 0.07755998939537345);
  const uint64_t sign = (bits_of(first_turns) ^ bits_of(more_turns)) << 63;
  return static_cast<float>(bit_cast<double>(bits_of(sine) ^ sign));
}

// 2 / pi in signed digits of base 2^27, from two places before the units. Each entry is a digit,
// with the next one as its fraction.
inline constexpr double kQuarterTurnDigits[] = {0.0,
                                                7.450580596923828e-09,
                                                0.6366197690367699,
                                                -48772068.55294605,
                                                60002565.291000955,
                                                39057486.6860949,
                                                -42131628.695861,
                                                40820845.6925476,
                                                -41265563.05837625,
                                                -7835127.750821322,
                                                33444195.671367392,
                                                -44108321.83182185,
                                                22572489.10764412,
                                                14447748.607997894,
                                                -52613631.60713299,
                                                52729717.01917702,
                                                2573896.45301006,
                                                60801981.38900979,
                                                52212009.65330365,
                                                -46532795.93091336,
                                                9272651.682878569,
                                                -42563318.17491339,
                                                -23476477.58096362,
                                                56242111.127392344,
                                                17098311.34726031,
                                                46608490.403298594,
                                                54129820.517082915,
                                                -64816034.06333531,
                                                -8500721.218778253,
                                                -29363920.001036927,
                                                -139174.49610978365,
                                                -66586728.46573371,
                                                -62509719.83708967,
                                                21865453.651609056,
                                                -46760240.844558135,
                                                20863053.728427052,
                                                -36449904.14978647,
                                                -20104000.170487747,
                                                -22882477.516899183,
                                                64840693.94910798,
                                                -6830611.046433933,
                                                -6232257.05745969,
                                                -7712109.084289826,
                                                -11313189.009628512,
                                                -1292316.6591478884};

// Below this, sin(x) rounds to x and cos(x) to 1.
inline constexpr double kTinyAngle = 0x1p-27;

// A number as a sum of two doubles.
struct Split {
  double high;
  double low;

  // Loses nothing if `high` is a multiple of the last place of `term`.
  void add(double term) {
    const double sum = high + term;
    low += term - (sum - high);
    high = sum;
  }
};

// Each has at most 26 significant bits.
inline Split halves_of(double x) {
  constexpr uint64_t kUnit = uint64_t{1} << 27;
  const auto high = bit_cast<double>((bits_of(x) + kUnit / 2) & -kUnit);
  return {high, x - high};
}

// An angle as a whole number of quarter turns, of which the lowest two bits are right, and the
// rest.
struct QuarterTurns {
  uint64_t whole;
  Split rest;
};

// A long multiplication by 2 / pi, in which each column is exact. It starts at the first column
// that is not a multiple of four, and goes far enough for the closest of all doubles to a quarter.
[[gnu::always_inline]] inline QuarterTurns quarter_turns(double size) {
  constexpr double kRounder = Format<double>::kRounder;
  constexpr uint64_t kLeastExponent = Format<double>::kBias - 27;
  const uint64_t place = ((bits_of(size) >> 52) - kLeastExponent) * 2428 >> 16;  // divides by 27
  const Split x = halves_of(bit_cast<double>(bits_of(size) - ((place - 1) * 27 << 52)));
  const auto digits = [place](int offset, double weight) {
    const double both = kQuarterTurnDigits[place + offset] * weight;
    const double first = (both + kRounder * weight) - kRounder * weight;
    return Split{first, both - first};
  };
  const Split upper = digits(0, 0x1p27);
  const Split middle = digits(2, 0x1p-27);
  const Split lower = digits(4, 0x1p-81);
  const double last = kQuarterTurnDigits[place + 6] * 0x1p-135;
  const auto column = [x](double digit, double next) { return x.low * digit + x.high * next; };

  const double top = column(upper.high, upper.low);
  const double first = top - ((top + 16 * kRounder) - 16 * kRounder);
  const double second = column(upper.low, middle.high);
  const double third = column(middle.high, middle.low);
  const double whole = (first + second + third) + kRounder;
  Split rest{(first - (whole - kRounder)) + second, x.low * lower.low + (x.high + x.low) * last};
  rest.add(third);
  rest.add(column(middle.low, lower.high));
  rest.add(column(lower.high, lower.low));
  return {bits_of(whole), rest};
}

[[gnu::always_inline]] inline Split radians(Split quarters) {
  constexpr Split kQuarter{0x1.921fb5p+0, 0x1.110b4611a6263p-26};
  const Split halves = halves_of(quarters.high);
  Split angle{halves.high * kQuarter.high, 0};
  angle.add(halves.high * kQuarter.low +
            (halves.low + quarters.low) * (kQuarter.high + kQuarter.low));
  return angle;
}

// sin(angle + quadrant * pi / 2), for an angle of at most an eighth of a turn.
[[gnu::always_inline]] inline double sine_in_quadrant(Split angle, uint64_t quadrant) {
  const double r = angle.high;
  const double z = r * r;
  Split cosine{
      1, z * z *
                 polynomial(z, 0.041666666666666595, -0.0013888888888873461, 2.480158728911978e-05,
                            -2.7557314258657724e-07, 2.0875711701796e-09, -1.1359096922393416e-11) -
             r * angle.low};
  cosine.add(-z / 2);
  const double sine =
      r + (r * z *
               polynomial(z, -0.1666666666666663, 0.008333333333321976, -0.00019841269829525034,
                          2.7557313608939073e-06, -2.5050746789265498e-08, 1.589621123747555e-10) +
           angle.low * cosine.high);

  const uint64_t is_odd = -(quadrant & 1);
  const uint64_t chosen = (bits_of(cosine.high + cosine.low) & is_odd) | (bits_of(sine) & ~is_odd);
  return bit_cast<double>(chosen ^ (quadrant >> 1 << 63));
}

// sin(size + quarters * pi / 2), for a double's magnitude.
[[gnu::always_inline]] inline double turned_sine(double size, uint64_t quarters) {
  const QuarterTurns turns = quarter_turns(at_least(size, kTinyAngle));
  // Zero times the size is NaN where the result must be.
  return sine_in_quadrant(radians(turns.rest), turns.whole + quarters) + 0 * size;
}

template <class T>
[[gnu::always_inline]] inline T sin(T x) {
  const T size = std::fabs(x);
  if constexpr (kIsFloat<T>) {
    return shifted_sine(size, 0) * std::copysign(1.0F, x);
  } else {
    const double sine = turned_sine(size, 0) * std::copysign(1.0, x);
    return size < kTinyAngle ? x : sine;
  }
}

template <class T>
[[gnu::always_inline]] inline T cos(T x) {
  if constexpr (kIsFloat<T>) {
    return shifted_sine(std::fabs(x), 0.5);
  } else {
    return turned_sine(std::fabs(x), 1);
  }
}

}  // namespace opwright::detail::branchless
