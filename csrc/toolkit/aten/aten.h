// All that needs no CUDA. Kernels count on PyTorch's headers for these standard ones too.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "opwright/core/parallel.h"
#include "opwright/toolkit/aten/dispatch.h"
#include "opwright/toolkit/aten/factories.h"

namespace opwright::aten {

using opwright::get_num_threads;
using opwright::parallel_for;

namespace internal {
inline constexpr int64_t GRAIN_SIZE = 32768;
}  // namespace internal

template <class T>
  requires std::is_integral_v<T>
OPWRIGHT_HOST_DEVICE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank) { return wrap_dim(dim, rank); }

}  // namespace opwright::aten

#define OPWRIGHT_ATEN_BINDING(...)                                                     \
  static_assert(false,                                                                 \
                "Opwright generates the bindings: remove this block, and declare its " \
                "operators in native_functions.yaml");                                 \
  void opwright_aten_binding()
#define TORCH_LIBRARY OPWRIGHT_ATEN_BINDING
#define TORCH_LIBRARY_FRAGMENT OPWRIGHT_ATEN_BINDING
#define TORCH_LIBRARY_IMPL OPWRIGHT_ATEN_BINDING
