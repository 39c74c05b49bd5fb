// The toolkit's atomics under ATen's names, which are global.
#pragma once

#include "opwright/toolkit/aten/cuda.h"
#include "opwright/toolkit/atomics.h"

namespace opwright::aten::internal {

template <class T>
struct NativeOf : std::type_identity<T> {};
template <class Native>
struct NativeOf<Narrow<Native>> : std::type_identity<Native> {};
template <class T>
struct NativeOf<complex<T>> : std::type_identity<Complex<T>> {};

template <class T, class Update>
__device__ T update_as_native(T* address, T value, Update update) {
  using Native = typename NativeOf<T>::type;
  using opwright::detail::bit_cast;
  return bit_cast<T>(update(reinterpret_cast<Native*>(address), bit_cast<Native>(value)));
}

}  // namespace opwright::aten::internal

#define OPWRIGHT_ATEN_ATOMIC(name, ours)                                                     \
  template <class T>                                                                         \
  __device__ T name(T* address, std::type_identity_t<T> value) {                             \
    const auto update = [](auto* to, auto by) { return ::opwright::toolkit::ours(to, by); }; \
    return ::opwright::aten::internal::update_as_native(address, value, update);             \
  }
OPWRIGHT_ATEN_ATOMIC(gpuAtomicAdd, atomic_add)
OPWRIGHT_ATEN_ATOMIC(gpuAtomicAddNoReturn, atomic_add)
OPWRIGHT_ATEN_ATOMIC(gpuAtomicMin, atomic_min)
OPWRIGHT_ATEN_ATOMIC(gpuAtomicMax, atomic_max)
#undef OPWRIGHT_ATEN_ATOMIC

// For the types that CUDA's own leaves out.
#define OPWRIGHT_ATEN_ATOMIC_ADD(T) \
  __device__ inline T atomicAdd(T* address, T value) { return gpuAtomicAdd(address, value); }
OPWRIGHT_ATEN_ATOMIC_ADD(at::Half)
OPWRIGHT_ATEN_ATOMIC_ADD(at::BFloat16)
OPWRIGHT_ATEN_ATOMIC_ADD(bool)
OPWRIGHT_ATEN_ATOMIC_ADD(uint8_t)
OPWRIGHT_ATEN_ATOMIC_ADD(int8_t)
OPWRIGHT_ATEN_ATOMIC_ADD(int16_t)
OPWRIGHT_ATEN_ATOMIC_ADD(int64_t)
#undef OPWRIGHT_ATEN_ATOMIC_ADD
