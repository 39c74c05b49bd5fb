// Chooses among the copies of a kernel that were compiled for different instruction sets.
//
// A source named `*.isa.cpp` is compiled once for each, with OPWRIGHT_ISA defined as its name,
// and puts everything it defines in a namespace of that name:
//
//   namespace mylib::OPWRIGHT_ISA { void scale(float* data, int64_t n) { ... } }
//
// An ordinary source then calls the best copy that the CPU can run:
//
//   namespace mylib {
//   OPWRIGHT_DECLARE_PER_ISA(void scale(float* data, int64_t n))
//   void run(float* data, int64_t n) { OPWRIGHT_FOR_ACTIVE_ISA(scale)(data, n); }
//   }
#pragma once

#include <cstdint>

#include "opwright/core/platform/target.h"

namespace opwright {

inline constexpr int64_t kCacheLine = 64;

// Each includes the ones before it.
enum class Isa : uint8_t { Baseline, Avx2, Avx512 };

// The best that this CPU supports, capped by the environment variable OPWRIGHT_CPU. It is decided
// by the first call, which throws if that variable names no instruction set.
Isa active_isa();

// "baseline", "avx2" or "avx512".
const char* isa_name(Isa isa);

}  // namespace opwright

#define OPWRIGHT_DECLARE_PER_ISA(...) \
  namespace baseline {                \
  __VA_ARGS__;                        \
  }                                   \
  namespace avx2 {                    \
  __VA_ARGS__;                        \
  }                                   \
  namespace avx512 {                  \
  __VA_ARGS__;                        \
  }

#ifdef OPWRIGHT_X86_64
#define OPWRIGHT_FOR_ACTIVE_ISA(...)                                            \
  (::opwright::active_isa() == ::opwright::Isa::Avx2     ? &avx2::__VA_ARGS__   \
   : ::opwright::active_isa() == ::opwright::Isa::Avx512 ? &avx512::__VA_ARGS__ \
                                                         : &baseline::__VA_ARGS__)
#else
#define OPWRIGHT_FOR_ACTIVE_ISA(...) (&baseline::__VA_ARGS__)
#endif
