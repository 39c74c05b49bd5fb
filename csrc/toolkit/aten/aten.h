// All that needs no CUDA. Kernels count on PyTorch's headers for these standard ones too.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

// For CUDA_VERSION, without which an `#if` would quietly choose the code for old toolkits.
#if defined(__CUDACC__) && __has_include(<cuda.h>)
#include <cuda.h>
#endif

#include "opwright/toolkit/aten/argument_checks.h"
#include "opwright/toolkit/aten/dispatch.h"
#include "opwright/toolkit/aten/factories.h"

#ifdef OPWRIGHT_HAS_STUBS
#include "opwright_stubs.h"
#endif

#ifndef OPWRIGHT_PORTED
#include "opwright/toolkit/aten/standalone/without_bindings.h"
#endif

namespace opwright::aten {

template <class T, size_t kInline = 0>
using SmallVector = std::vector<T>;
using DimVector = SmallVector<int64_t>;

namespace internal {
inline constexpr int64_t GRAIN_SIZE = 32768;
}  // namespace internal

template <class T>
  requires std::is_integral_v<T>
OPWRIGHT_HOST_DEVICE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

inline int64_t divup(int64_t a, int64_t b) { return ceil_div(a, b); }

int64_t multiply_integers(const auto& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), int64_t{1}, std::multiplies());
}

// `for (const auto i : c10::irange(n))`, whose numbers have the type of the end.
template <class T>
struct IntegerRange {
  struct Iterator {
    T operator*() const { return value; }
    void operator++() { ++value; }
    bool operator==(const Iterator&) const = default;

    T value;
  };
  Iterator begin() const { return {first}; }
  Iterator end() const { return {std::max(first, past)}; }

  T first, past;
};
template <std::integral First, std::integral T>
IntegerRange<T> irange(First first, T end) {
  return {static_cast<T>(first), end};
}
template <std::integral T>
IntegerRange<T> irange(T end) {
  return {0, end};
}

inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank) { return wrap_dim(dim, rank); }

}  // namespace opwright::aten
