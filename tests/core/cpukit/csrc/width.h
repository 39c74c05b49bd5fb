// An inline function that every instruction set compiles differently, under the same name.
#pragma once

#include <cstdint>

#include "opwright/core/isa.h"

namespace cpukit::kernels {

inline int64_t shared_width() {
#if defined(__AVX512F__)
  return 64;
#elif defined(__AVX2__)
  return 32;
#else
  return 16;
#endif
}

// Out of the optimiser's sight, so that the linker decides which copy runs.
[[gnu::always_inline]] inline int64_t linked_width() {
  int64_t (*volatile function)() = shared_width;
  return function();
}

OPWRIGHT_DECLARE_PER_ISA(int64_t width())

}  // namespace cpukit::kernels
