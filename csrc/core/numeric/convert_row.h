// Casts a contiguous run of elements at full vector speed. Only for `.isa.cpp` sources.
#pragma once

#include <cstdint>

#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/convert_block.h"
#include "opwright/core/numeric/vector.h"

namespace opwright::OPWRIGHT_ISA {
namespace steps {

inline constexpr int kStep = 32;

// Calls `step(i)` for each run of kStep elements; the last is moved back to end at the edge. A
// shorter row gets `element(i)` for each.
template <class From, class Step, class Element>
[[gnu::always_inline]] inline void walk(const From* from, int64_t count, Step step,
                                        Element element) {
  // A loop that computes much runs too little ahead for the hardware to keep memory busy.
  constexpr int64_t kPrefetchDistance = 2048;
  const int64_t last = count - kStep;
  if (last < 0) {
    for (int64_t i = 0; i < count; ++i) element(i);
    return;
  }
  for (int64_t next = 0; next < count; next += kStep) {
    const int64_t i = next < last ? next : last;
    prefetch(from + i, kPrefetchDistance, kStep * sizeof(From));
    step(i);
  }
}

}  // namespace steps

// `to[i] = function(from[i])` for `count` elements. The two runs do not overlap.
template <class To, class From, class Function>
void map_row(To* __restrict to, const From* __restrict from, int64_t count, Function function) {
  const auto element = [=](int64_t i) { to[i] = function(load<From>(from + i)); };
  const auto step = [=](int64_t i) {
    for (int k = 0; k < steps::kStep; ++k) element(i + k);
  };
  steps::walk(from, count, step, element);
}

// `to[i] = convert<To>(from[i])` for `count` elements. The two runs do not overlap.
template <class To, class From>
void convert_row(To* to, const From* from, int64_t count) {
  if constexpr (requires { blocks::convert_block(to, from); }) {
    const auto step = [=](int64_t i) {
      for (int k = 0; k < steps::kStep; k += blocks::kBlock) {
        blocks::convert_block(to + i + k, from + i + k);
      }
    };
    steps::walk(from, count, step, [=](int64_t i) { to[i] = convert<To>(load<From>(from + i)); });
  } else {
    map_row(to, from, count, [](From value) { return convert<To>(value); });
  }
}

}  // namespace opwright::OPWRIGHT_ISA
