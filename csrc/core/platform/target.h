// What differs between compilers and processors. Vector code chooses by instruction set instead,
// and cmake/platform.cmake refuses a system that is not provided for here.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#define OPWRIGHT_X86_64
#endif

// Stands before a loop, and promises that no iteration reads what another writes.
#ifdef __clang__
#define OPWRIGHT_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define OPWRIGHT_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

// Defined only in a process that runs under ThreadSanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* lock);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* lock);
}

namespace opwright::detail {

// The thread's floating-point control register, and what it would hold for IEEE 754's default
// arithmetic: rounding to nearest, with subnormals and no traps.
#if defined(OPWRIGHT_X86_64)
inline uint64_t default_float_control(uint64_t now) { return 0x1f80 | (now & 0x3f); }
inline uint64_t float_control() { return __builtin_ia32_stmxcsr(); }
inline void set_float_control(uint64_t bits) {
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(bits));
}
#elif defined(__aarch64__)
inline uint64_t default_float_control(uint64_t /*now*/) { return 0; }
inline uint64_t float_control() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
inline void set_float_control(uint64_t bits) {
  asm volatile("msr fpcr, %0" : : "r"(bits) : "memory");
}
#else
inline uint64_t default_float_control(uint64_t /*now*/) { return 0; }
inline uint64_t float_control() { return 0; }
inline void set_float_control(uint64_t /*bits*/) {}
#endif

}  // namespace opwright::detail
