// The sines of doubles that toolkit/math.h calls, for one angle and for a register of them.
#include "opwright/core/platform/target.h"
#include "opwright/toolkit/math/sines.h"

#ifdef OPWRIGHT_VECTOR_CALLS

// The rest of the runtime is neither vectorised nor kept from fusing.
#define OPWRIGHT_SINE_OPTIONS gnu::used, gnu::flatten, gnu::optimize("O3", "fp-contract=off")

namespace opwright::detail::branchless {
namespace {

// Below this, the number of quarter turns times each part of pi / 2 is exact.
constexpr double kNearAngle = 0x1p20;

// sin(x) for no `Quarters`, and cos(x) for one.
template <uint64_t Quarters>
[[gnu::always_inline]] inline double near_sine(double x) {
  constexpr double kRounder = Format<double>::kRounder;
  const double size = std::fabs(x);
  const double whole = size * 0.6366197723675814 + kRounder;
  const double turns = whole - kRounder;
  Split angle{size - turns * 0x1.921fb544p+0, turns * -0x1.b839a252049c1p-104};
  angle.add(turns * -0x1.0b4611a6p-34);
  angle.add(turns * -0x1.3198a2ep-69);
  const uint64_t sign = Quarters == 0 ? bits_of(x) >> 63 << 63 : 0;
  return bit_cast<double>(bits_of(sine_in_quadrant(angle, bits_of(whole) + Quarters)) ^ sign);
}

template <uint64_t Quarters>
[[gnu::noinline, OPWRIGHT_SINE_OPTIONS]] double far_sine(double x) {
  return Quarters == 0 ? sin(x) : cos(x);
}

template <uint64_t Quarters, class Angles>
[[gnu::always_inline]] inline void replace_by_sines(Angles& angles) {
  constexpr int kLanes = sizeof(Angles) / sizeof(double);
  Angles results;
  const auto* x = reinterpret_cast<const double*>(&angles);
  auto* sines = reinterpret_cast<double*>(&results);
  // The top bit is set by any angle that is not near, as an infinity or a NaN is not.
  uint64_t far = 0;
#pragma GCC unroll 1
  for (int i = 0; i < kLanes; ++i) {
    sines[i] = near_sine<Quarters>(x[i]);
    far |= bits_of(kNearAngle) - bits_of(std::fabs(x[i]));
  }
  for (int i = 0; far >> 63 != 0 && i < kLanes; ++i) {
    if (!(std::fabs(x[i]) <= kNearAngle)) sines[i] = far_sine<Quarters>(x[i]);
  }
  angles = results;
}

template <int Lanes>
using Doubles [[gnu::vector_size(8 * Lanes)]] = double;

}  // namespace

#define OPWRIGHT_SINE(symbol, quarters, Angles, features)                               \
  extern "C" [[OPWRIGHT_SINE_OPTIONS, gnu::target(features)]] Angles symbol(Angles x) { \
    replace_by_sines<quarters>(x);                                                      \
    return x;                                                                           \
  }

// The names are those of x86-64's ABI for vector functions.
#define OPWRIGHT_SINES(name, quarters)                         \
  OPWRIGHT_SINE(name, quarters, double, "sse2")                \
  OPWRIGHT_SINE(_ZGVbN2v_##name, quarters, Doubles<2>, "sse2") \
  OPWRIGHT_SINE(_ZGVcN4v_##name, quarters, Doubles<4>, "avx")  \
  OPWRIGHT_SINE(_ZGVdN4v_##name, quarters, Doubles<4>, "avx2") \
  OPWRIGHT_SINE(_ZGVeN8v_##name, quarters, Doubles<8>, "avx512f")
OPWRIGHT_SINES(opwright_sin, 0)
OPWRIGHT_SINES(opwright_cos, 1)

}  // namespace opwright::detail::branchless

#endif
