// Adjacent elements that one instruction loads or stores.
#pragma once

#include <cstdint>

namespace opwright::cuda {

inline constexpr int kWidestAccess = 16;

template <class T, int N>
struct alignas(sizeof(T) * N) Pack {
  T values[N];
};

// The widest word, for moving bytes whatever they mean.
using Word128 = Pack<uint32_t, 4>;

}  // namespace opwright::cuda
