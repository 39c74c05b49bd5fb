// The bit layouts of floats narrower than float32, and exact rounding into them.
//
// Every case is computed and one is then selected, so that loops over these functions vectorise
// and GPU threads do not diverge.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "opwright/core/numeric/host_device.h"

namespace opwright::detail {

// std::bit_cast is not callable from device code.
template <class To, class From>
OPWRIGHT_HOST_DEVICE inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

inline constexpr int32_t kFloatMagnitude = 0x7fffffff;
inline constexpr int32_t kFloatInfinity = 0x7f800000;
inline constexpr int32_t kFloatQuietBit = 0x00400000;

// A format without infinity spends only its last code on NaN, and saturates.
template <class Storage, int ExponentBits, int FractionBits, bool HasInfinity = true>
struct FloatFormat {
  using Bits = Storage;
  static constexpr int kFractionBits = FractionBits;
  static constexpr bool kHasInfinity = HasInfinity;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;

  // Codes in this format.
  static constexpr int32_t kSign = 1 << (ExponentBits + FractionBits);
  static constexpr int32_t kFraction = (1 << FractionBits) - 1;
  static constexpr int32_t kOverflow = HasInfinity ? kSign - 1 - kFraction : kSign - 2;
  static constexpr int32_t kMax = HasInfinity ? kOverflow - 1 : kOverflow;
  static constexpr int32_t kNaN = kOverflow + (HasInfinity ? 1 << (FractionBits - 1) : 1);

  // How it lines up with float32.
  static constexpr int kSignShift = 31 - ExponentBits - FractionBits;
  static constexpr int kDroppedBits = 23 - FractionBits;
  static constexpr int32_t kRebias = (127 - kBias) << 23;
  static constexpr int32_t kSmallestNormal = kRebias + (1 << 23);
  // A float whose last place is worth one of this format's subnormal steps.
  static constexpr int32_t kSubnormalAnchor = kSmallestNormal + (kDroppedBits << 23);

  OPWRIGHT_HOST_DEVICE static float decode(Bits code) {
    if constexpr (kRebias == 0) {
      return bit_cast<float>(uint32_t{code} << kSignShift);
    } else {
      const int32_t magnitude = code & (kSign - 1);
      const int32_t shifted = magnitude << kDroppedBits;
      const float subnormal =
          bit_cast<float>(kSubnormalAnchor + magnitude) - bit_cast<float>(kSubnormalAnchor);
      int32_t bits = magnitude > kFraction ? shifted + kRebias : bit_cast<int32_t>(subnormal);
      bits |= magnitude > kMax ? kFloatInfinity : 0;
      bits |= magnitude > kOverflow ? kFloatQuietBit : 0;
      return bit_cast<float>(bits | ((code & kSign) << kSignShift));
    }
  }

  // Rounds to nearest, ties to even. A NaN becomes quiet and keeps the top of its payload, which
  // is what the F16C instructions do.
  OPWRIGHT_HOST_DEVICE static Bits encode(float value) {
    const auto bits = bit_cast<int32_t>(value);
    const int32_t magnitude = bits & kFloatMagnitude;
    const bool is_nan = magnitude > kFloatInfinity;
    const uint32_t nudge = (1U << (kDroppedBits - 1)) - 1 + ((bits >> kDroppedBits) & 1);
    if constexpr (kRebias == 0) {
      return static_cast<Bits>((is_nan ? bits | kFloatQuietBit : bits + nudge) >> kDroppedBits);
    } else {
      const auto normal = static_cast<int32_t>((magnitude + nudge - kRebias) >> kDroppedBits);
      const float anchored = bit_cast<float>(magnitude) + bit_cast<float>(kSubnormalAnchor);
      int32_t code = normal < kOverflow ? normal : kOverflow;
      code = magnitude < kSmallestNormal ? bit_cast<int32_t>(anchored) - kSubnormalAnchor : code;
      code = is_nan ? kNaN | ((bits >> kDroppedBits) & kFraction) : code;
      return static_cast<Bits>(code | ((bits >> kSignShift) & kSign));
    }
  }
};

// Clears the bits of `low`, and sets the next one up if any of them was set. Rounding such a value
// again, to at least two bits fewer, gives what rounding the original once would have given.
template <class Word, class Mask>
OPWRIGHT_HOST_DEVICE inline Word round_to_odd(Word word, Mask low) {
  return (word | ((word & low) + low)) & ~low;
}

// Leaves a double 13 significant bits: two more than float16 has, yet few enough to be exact among
// the float32 subnormals that bfloat16 can tell apart.
inline constexpr uint64_t kDoubleExcessBits = (uint64_t{1} << 40) - 1;

// A float that rounds to the same value as `value` does, in every format narrower than float32.
template <class T>
OPWRIGHT_HOST_DEVICE inline float float_for_rounding(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    const auto word = static_cast<uint64_t>(value);
    const bool fits = value < T{1} << 53 && (std::is_unsigned_v<T> || value > -(T{1} << 53));
    const T exact = fits ? value : static_cast<T>(round_to_odd(word, uint64_t{0x7ff}));
    return float_for_rounding(static_cast<double>(exact));
  } else {
    const auto word = bit_cast<uint64_t>(static_cast<double>(value));
    return static_cast<float>(bit_cast<double>(round_to_odd(word, kDoubleExcessBits)));
  }
}

}  // namespace opwright::detail
