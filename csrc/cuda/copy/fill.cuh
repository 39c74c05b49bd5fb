// Fills, which store one repeated word.
#pragma once

#include <array>
#include <cstring>

#include "opwright/cuda/copy/blocks.cuh"

namespace opwright::cuda {

// An element, repeated to fill the widest word.
using Pattern = std::array<char, kWidestAccess>;

template <class Word>
__global__ void __launch_bounds__(kThreads) fill_kernel(const Word word, const Indexer<1> indexer) {
  for (int turn = 0; turn < kLoadsInFlight && item_number(turn) < indexer.numel(); ++turn) {
    *reinterpret_cast<Word*>(indexer.at(item_number(turn))[0]) = word;
  }
}

inline void store_words(cudaStream_t stream, const StridedLoop<1>& loop, const char* bytes,
                        int64_t size) {
  visit_word(size, [&]<class Word>(Tag<Word>) {
    Word word;
    std::memcpy(&word, bytes, sizeof(Word));
    fill_kernel<<<blocks_for(loop.numel), kThreads, 0, stream>>>(word, Indexer<1>(loop));
  });
}

inline void fill(cudaStream_t stream, StridedLoop<1> loop, const Pattern& pattern, int64_t size) {
  if (!is_always_aligned(loop, 0, size)) {
    // A complex number that is aligned only for its parts takes a pass for each.
    for (const int64_t offset : {int64_t{0}, size / 2}) {
      loop.data[0] += offset;
      store_words(stream, loop, pattern.data() + offset, size / 2);
    }
    return;
  }
  const int64_t word_size = regroup_as_words(loop, size);
  store_words(stream, loop, pattern.data(), word_size);
}

// A long run of odd length would get narrow words throughout, so its last few elements go apart.
inline void fill_run(cudaStream_t stream, StridedLoop<1> run, const Pattern& pattern,
                     int64_t size) {
  constexpr int64_t kWorthTwoLaunches = 1 << 20;
  const int64_t tail = run.numel % (kWidestAccess / size);
  if (tail != 0 && run.numel > kWorthTwoLaunches) {
    run.sizes[0] = run.numel -= tail;
    fill(stream, run, pattern, size);
    run.data[0] += run.numel * size;
    run.sizes[0] = run.numel = tail;
  }
  fill(stream, run, pattern, size);
}

}  // namespace opwright::cuda
