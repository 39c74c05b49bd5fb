// Warp shuffles and votes, all made of one exchange between the lanes of a mask.
#pragma once

#include <cstdint>
#include <cstring>

inline constexpr int warpSize = 32;

namespace standin {

int lane();

// Waits for the live lanes of `mask`, and returns what each of the 32 lanes offered.
const uint64_t* exchange(unsigned mask, uint64_t offer);

// The lanes of this warp that exist and have not returned.
unsigned live_lanes();

// `value` as lane `source` of this group of `width` lanes has it; our own if there is no such lane.
template <class T>
T shuffle(unsigned mask, T value, int source, int width) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t offer = 0;
  std::memcpy(&offer, &value, sizeof(T));
  const uint64_t* offers = exchange(mask, offer);
  if (source >= 0 && source < width) {
    std::memcpy(static_cast<void*>(&value), &offers[lane() / width * width + source], sizeof(T));
  }
  return value;
}

}  // namespace standin

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return standin::shuffle(mask, value, source & (width - 1), width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return standin::shuffle(mask, value, standin::lane() % width - static_cast<int>(delta), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return standin::shuffle(mask, value, standin::lane() % width + static_cast<int>(delta), width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  return standin::shuffle(mask, value, (standin::lane() % width) ^ bits, width);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  const uint64_t* votes = standin::exchange(mask, vote != 0);
  unsigned ballot = 0;
  for (int lane = 0; lane < warpSize; ++lane) ballot |= unsigned{votes[lane] == 1} << lane;
  return ballot & mask;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }
inline void __syncwarp(unsigned mask = ~0U) { standin::exchange(mask, 0); }
inline unsigned __activemask() { return standin::live_lanes(); }
