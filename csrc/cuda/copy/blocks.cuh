// How the copy and fill kernels divide their work. They are bound by memory, so each thread keeps
// several loads in flight, of up to 16 bytes each.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/integers.h"
#include "opwright/core/numeric/visit.h"
#include "opwright/cuda/indexer.cuh"
#include "opwright/cuda/pack.cuh"

namespace opwright::cuda {

using detail::Divisor;
using detail::Indexer;
using opwright::detail::ceil_div;

inline constexpr int kThreads = 256;
inline constexpr int kLoadsInFlight = 4;

// The pack length at which the wider type of a cast has the widest access.
template <class To, class From>
inline constexpr int kPackLength = kWidestAccess / std::max(sizeof(To), sizeof(From));

inline bool is_aligned(const void* data, size_t alignment) {
  return reinterpret_cast<uintptr_t>(data) % alignment == 0;
}

template <size_t N>
bool is_always_aligned(const StridedLoop<N>& loop, size_t operand, int64_t alignment) {
  return is_aligned(loop.data[operand], alignment) &&
         std::all_of(loop.strides[operand].begin(), loop.strides[operand].end(),
                     [&](int64_t stride) { return stride % alignment == 0; });
}

// Whether every operand is one unbroken run, in the same order.
template <size_t N>
bool is_one_run(const StridedLoop<N>& loop, std::array<int64_t, N> element_sizes) {
  bool unbroken = loop.sizes.size() == 1;
  for (size_t k = 0; k < N; ++k) {
    unbroken &= loop.numel == 1 || loop.strides[k][0] == element_sizes[k];
  }
  return unbroken;
}

inline unsigned blocks_for(int64_t items) {
  return static_cast<unsigned>(ceil_div(items, int64_t{kThreads} * kLoadsInFlight));
}

// This thread's `turn`th item. In each turn, neighbouring threads have neighbouring items.
__device__ inline int64_t item_number(int turn) {
  return (int64_t{blockIdx.x} * kLoadsInFlight + turn) * kThreads + threadIdx.x;
}

// Calls `function(Tag<Word>{})` with the word type of `size` bytes.
template <class Function>
void visit_word(int64_t size, const Function& function) {
  if (size == 1) return function(Tag<uint8_t>{});
  if (size == 2) return function(Tag<uint16_t>{});
  if (size == 4) return function(Tag<uint32_t>{});
  if (size == 8) return function(Tag<uint64_t>{});
  return function(Tag<Word128>{});
}

template <size_t N>
void drop_dimension(StridedLoop<N>& loop, size_t d) {
  const auto drop_from = [d](Dims& values) {
    std::copy(values.begin() + d + 1, values.end(), values.begin() + d);
    values.resize(values.size() - 1);
  };
  loop.numel /= loop.sizes[d];
  drop_from(loop.sizes);
  for (Dims& strides : loop.strides) drop_from(strides);
}

// Regroups a loop over elements of `size` bytes into the widest words that every operand's
// alignment and innermost run allow, and returns their size.
template <size_t N>
int64_t regroup_as_words(StridedLoop<N>& loop, int64_t size) {
  bool in_runs = true;
  for (size_t k = 0; k < N; ++k) in_runs &= loop.strides[k][0] == size;
  const int64_t run = in_runs ? loop.sizes[0] * size : size;

  int64_t multiples = kWidestAccess | run;
  for (size_t k = 0; k < N; ++k) {
    multiples |= reinterpret_cast<intptr_t>(loop.data[k]);
    for (size_t d = in_runs ? 1 : 0; d < loop.sizes.size(); ++d) multiples |= loop.strides[k][d];
  }
  const int64_t word = multiples & -multiples;
  if (!in_runs && word == size) return word;

  // A complex number that is aligned only for its parts is a run of two words.
  const size_t d = in_runs ? 0 : loop.sizes.size();
  if (!in_runs) loop.sizes.push_back(0);
  loop.sizes[d] = run / word;
  for (size_t k = 0; k < N; ++k) {
    loop.strides[k].resize(loop.sizes.size());
    loop.strides[k][d] = word;
  }
  loop.numel = loop.numel * size / word;
  if (loop.sizes[0] == 1 && loop.sizes.size() > 1) drop_dimension(loop, 0);
  return word;
}

}  // namespace opwright::cuda
