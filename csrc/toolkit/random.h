// Random numbers that depend only on a seed and a position, and so not on the device or on how the
// work is divided among threads.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "opwright/core/call/generator.h"
#include "opwright/core/numeric/host_device.h"

namespace opwright::toolkit {

struct Seed {
  uint64_t bits;
};

// Advances the caller's generator, or else their framework's default one. Call it from the kernel's
// own thread, outside `parallel_for`.
Seed draw_seed(const std::optional<Generator>& generator);

// A generator for callers that have a number and no framework. Its first draw is that number.
class FixedSeeds final : public detail::SeedSource {
 public:
  explicit FixedSeeds(uint64_t seed) : seed_(seed) {}
  uint64_t next() override;

 private:
  uint64_t seed_;
  uint64_t drawn_ = 0;
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The seed is the key, `stream` the upper half
// of the counter and `block` the lower, which counts up by one for every four words.
class Philox {
 public:
  OPWRIGHT_HOST_DEVICE Philox(Seed seed, uint64_t stream, uint64_t block = 0)
      : key_(seed.bits), stream_(stream), block_(block) {}

  OPWRIGHT_HOST_DEVICE uint32_t bits() {
    if (words_left_ == 0) refill();
    --words_left_;
    // Shifting keeps the words in registers, which indexing them would not.
    const uint32_t word = words_[0];
    for (int i = 0; i < 3; ++i) words_[i] = words_[i + 1];
    return word;
  }

  // In [0, 1): the top 24 bits of one word, or for a double the top 53 of two.
  template <class T = float>
    requires std::is_same_v<T, float> || std::is_same_v<T, double>
  OPWRIGHT_HOST_DEVICE T uniform() {
    if constexpr (std::is_same_v<T, float>) {
      return static_cast<float>(bits() >> 8) * 0x1p-24F;
    } else {
      const uint64_t high = bits();
      return static_cast<double>((high << 32 | bits()) >> 11) * 0x1p-53;
    }
  }

 private:
  OPWRIGHT_HOST_DEVICE static uint32_t low(uint64_t pair) { return static_cast<uint32_t>(pair); }
  OPWRIGHT_HOST_DEVICE static uint32_t high(uint64_t pair) { return low(pair >> 32); }

  OPWRIGHT_HOST_DEVICE void refill() {
    words_[0] = low(block_);
    words_[1] = high(block_);
    words_[2] = low(stream_);
    words_[3] = high(stream_);
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * words_[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * words_[2];
      words_[0] = high(second) ^ words_[1] ^ (low(key_) + round * 0x9E3779B9U);
      words_[1] = low(second);
      words_[2] = high(first) ^ words_[3] ^ (high(key_) + round * 0xBB67AE85U);
      words_[3] = low(first);
    }
    ++block_;
    words_left_ = 4;
  }

  uint64_t key_, stream_, block_;
  uint32_t words_[4] = {};
  int words_left_ = 0;
};

}  // namespace opwright::toolkit
