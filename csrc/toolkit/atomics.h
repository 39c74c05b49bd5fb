// Updates of one element that several threads may make at once, on the CPU or on a GPU. Each
// returns the element's previous value, and orders no other access to memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/toolkit/combine.h"

namespace opwright::detail {

// CUDA's atomics are overloaded for these very types.
template <class T>
using AtomicWord =
    std::conditional_t<sizeof(T) <= 2,
                       std::conditional_t<sizeof(T) == 1, unsigned char, unsigned short>,
                       std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>;

// Stores `desired` if the word is `expected`, and returns what it was.
template <class Word>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline Word compare_and_swap(Word* address,
                                                                         Word expected,
                                                                         Word desired) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) > 1) {
    return atomicCAS(address, expected, desired);
  } else {
    // A GPU swaps no single byte. Its neighbours are put back as they are, whoever owns them.
    const auto place = reinterpret_cast<uintptr_t>(address);
    auto* const whole = reinterpret_cast<unsigned*>(place & ~uintptr_t{3});
    const unsigned shift = place % 4 * 8;
    const unsigned change = static_cast<unsigned>(expected ^ desired) << shift;
    unsigned seen = *static_cast<volatile unsigned*>(whole);
    while (static_cast<Word>(seen >> shift) == expected) {
      const unsigned before = seen;
      seen = atomicCAS(whole, before, before ^ change);
      if (seen == before) break;
    }
    return static_cast<Word>(seen >> shift);
  }
#else
  __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return expected;
#endif
}

// Words are compared, not values, or a NaN would never be found unchanged.
template <class T, class Combine>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline T update_by_swapping(T* address, T value,
                                                                        Combine combine) {
  using Word = AtomicWord<T>;
  auto* const word = reinterpret_cast<Word*>(address);
#ifdef __CUDA_ARCH__
  Word seen = *static_cast<volatile Word*>(word);
#else
  Word seen = __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
  while (true) {
    const Word before = seen;
    // Other frameworks let a bool hold any byte.
    const T old = bit_cast<T>(std::is_same_v<T, bool> ? static_cast<Word>(before != 0) : before);
    const auto after = bit_cast<Word>(combine(old, value));
    if (after == before) return old;
    seen = compare_and_swap(word, before, after);
    if (seen == before) return old;
  }
}

// With one instruction where the GPU has it.
template <class T, class Combine>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline T update_atomically(T* address, T value,
                                                                       Combine combine) {
#ifdef __CUDA_ARCH__
  constexpr bool kAdds = std::is_same_v<Combine, toolkit::Sum>;
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
    using Word = AtomicWord<T>;
    using Integer =
        std::conditional_t<kAdds || std::is_unsigned_v<T>, Word, std::make_signed_t<Word>>;
    auto* const integer = reinterpret_cast<Integer*>(address);
    if constexpr (kAdds) {
      return static_cast<T>(atomicAdd(integer, static_cast<Integer>(value)));
    } else if constexpr (std::is_same_v<Combine, toolkit::Min>) {
      return static_cast<T>(atomicMin(integer, static_cast<Integer>(value)));
    } else {
      return static_cast<T>(atomicMax(integer, static_cast<Integer>(value)));
    }
  } else if constexpr (kAdds && std::is_floating_point_v<T>) {
    return atomicAdd(address, value);
  } else if constexpr (kAdds && std::is_same_v<T, Half>) {
    return atomicAdd(reinterpret_cast<__half*>(address), bit_cast<__half>(value));
#if __CUDA_ARCH__ >= 800
  } else if constexpr (kAdds && std::is_same_v<T, BFloat16>) {
    return atomicAdd(reinterpret_cast<__nv_bfloat16*>(address), bit_cast<__nv_bfloat16>(value));
#endif
  } else {
    return update_by_swapping(address, value, combine);
  }
#else
  return update_by_swapping(address, value, combine);
#endif
}

}  // namespace opwright::detail

namespace opwright::toolkit {

// The parts of a complex number are added one after the other.
template <class T>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline T atomic_add(T* address,
                                                                std::type_identity_t<T> value) {
  if constexpr (is_complex_v<T>) {
    return {toolkit::atomic_add(&address->real, value.real),
            toolkit::atomic_add(&address->imag, value.imag)};
  } else {
    return detail::update_atomically(address, value, Sum{});
  }
}

template <class T>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline T atomic_min(T* address,
                                                                std::type_identity_t<T> value) {
  return detail::update_atomically(address, value, Min{});
}

template <class T>
[[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline T atomic_max(T* address,
                                                                std::type_identity_t<T> value) {
  return detail::update_atomically(address, value, Max{});
}

}  // namespace opwright::toolkit

// Whoever includes this has them unqualified.
namespace opwright {
using toolkit::atomic_add, toolkit::atomic_max, toolkit::atomic_min;
}  // namespace opwright
