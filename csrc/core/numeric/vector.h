// Vector registers as plain values. Only for `.isa.cpp` sources.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __AVX2__
// GCC 12 takes the lanes that AVX-512's intrinsics leave undefined for a mistake.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "opwright/core/isa.h"

namespace opwright::OPWRIGHT_ISA {

template <class T, int Lanes>
using Vector [[gnu::vector_size(sizeof(T) * Lanes)]] = T;

// These two work at any alignment, and whatever type the memory holds.
template <class V>
V read(const void* address) {
  V vector;
  std::memcpy(&vector, address, sizeof(V));
  return vector;
}

template <class V>
void write(void* address, V vector) {
  std::memcpy(address, &vector, sizeof(V));
}

// Starts loading `bytes` at `offset` from `base`. They need not be valid memory.
// Unless it is inlined first, GCC sees a function with no effect and drops the call.
[[gnu::always_inline]] inline void prefetch(const void* base, int64_t offset, int64_t bytes) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(base) + offset;
  for (int64_t i = 0; i < bytes; i += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + i));
  }
}

}  // namespace opwright::OPWRIGHT_ISA
