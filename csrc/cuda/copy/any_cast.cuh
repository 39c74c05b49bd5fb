// Casts whose dtypes are known only at run time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "opwright/cuda/copy/linear_copy.cuh"

namespace opwright::cuda {

// A cast between any two dtypes, so that 289 pairs need one kernel.
class AnyCast {
 public:
  // An element's bytes, which registers can hold whatever its type.
  using Value = Pack<uint64_t, 2>;

  AnyCast(ScalarType to, ScalarType from)
      : to_(to),
        from_(from),
        to_size_(static_cast<uint32_t>(element_size(to))),
        from_size_(static_cast<uint32_t>(element_size(from))) {}

  __host__ __device__ uint32_t to_size() const { return to_size_; }
  __host__ __device__ uint32_t from_size() const { return from_size_; }

  // A complex number is aligned only for its parts, so the two widest sizes go in halves.
  __device__ Value read(const char* from) const {
    if (from_size_ == 1) return {load<uint8_t>(from), 0};
    if (from_size_ == 2) return {load<uint16_t>(from), 0};
    if (from_size_ == 4) return {load<uint32_t>(from), 0};
    if (from_size_ == 8)
      return {load<uint32_t>(from) | uint64_t{load<uint32_t>(from + 4)} << 32, 0};
    return {load<uint64_t>(from), load<uint64_t>(from + 8)};
  }

  __device__ void write(char* to, Value value) const { widen_and_store(to, to_, value, from_); }

 private:
  // Holds every value of its kind exactly, so the cast still rounds only once.
  template <class T>
  using Widest =
      std::conditional_t<!std::is_integral_v<T>, Complex<double>,
                         std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>>;

  template <class T>
  __device__ static T element_in(Value value) {
    std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> element;
    memcpy(static_cast<void*>(&element), &value, sizeof(T));
    return element;
  }

  template <class Wide>
  __device__ __noinline__ static void store(char* address, ScalarType type, Wide value) {
    switch (type) {
#define OPWRIGHT_STORE_CASE(T, name) \
  case ScalarType::name:             \
    return Cast<T, Wide>().write(address, value);
      OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_STORE_CASE)
#undef OPWRIGHT_STORE_CASE
      default:
        return;
    }
  }

  __device__ __noinline__ static void widen_and_store(char* address, ScalarType to, Value value,
                                                      ScalarType from) {
    switch (from) {
#define OPWRIGHT_WIDEN_CASE(T, name) \
  case ScalarType::name:             \
    return store(address, to, convert<Widest<T>>(element_in<T>(value)));
      OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_WIDEN_CASE)  // NOLINT(bugprone-branch-clone)
#undef OPWRIGHT_WIDEN_CASE
      default:
        return;
    }
  }

  ScalarType to_, from_;
  uint32_t to_size_, from_size_;
};

// The words of the wider side that a block of `staged_cast_kernel` casts.
inline constexpr int kStagedWords = kThreads * kLoadsInFlight;

// A block's threads move `nbytes` between aligned places, in the widest words but for the last few.
__device__ inline void move_together(void* to, const void* from, uint32_t nbytes) {
  const uint32_t words = nbytes / kWidestAccess;
#pragma unroll kLoadsInFlight
  for (uint32_t i = threadIdx.x; i < words; i += kThreads) {
    static_cast<Word128*>(to)[i] = static_cast<const Word128*>(from)[i];
  }
  const uint32_t leftover = words * kWidestAccess + threadIdx.x;
  if (leftover < nbytes)
    static_cast<char*>(to)[leftover] = static_cast<const char*>(from)[leftover];
}

// Element sizes that are known only at run time cannot index registers, so the words pass through
// shared memory. Each block casts `span` elements.
template <class Conversion>
__global__ void __launch_bounds__(kThreads)
    staged_cast_kernel(const Conversion cast, char* to, const char* from, int64_t count,
                       int64_t span) {
  __shared__ Word128 input[kStagedWords];
  __shared__ Word128 output[kStagedWords];
  const int64_t first = blockIdx.x * span;
  const auto length = static_cast<uint32_t>(min(span, count - first));
  move_together(input, from + first * cast.from_size(), length * cast.from_size());
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < length; i += kThreads) {
    cast.write(reinterpret_cast<char*>(output) + i * cast.to_size(),
               cast.read(reinterpret_cast<const char*>(input) + i * cast.from_size()));
  }
  __syncthreads();
  move_together(to + first * cast.to_size(), output, length * cast.to_size());
}

// As `try_packed_cast`, for any pair of dtypes.
inline bool try_staged_cast(cudaStream_t stream, const StridedLoop<2>& loop, AnyCast cast) {
  const bool fits = is_one_run(loop, {cast.to_size(), cast.from_size()}) &&
                    is_aligned(loop.data[0], kWidestAccess) &&
                    is_aligned(loop.data[1], kWidestAccess);
  if (!fits) return false;
  const int64_t span = kStagedWords * kWidestAccess / std::max(cast.to_size(), cast.from_size());
  const auto blocks = static_cast<unsigned>(ceil_div(loop.numel, span));
  staged_cast_kernel<<<blocks, kThreads, 0, stream>>>(cast, loop.data[0], loop.data[1], loop.numel,
                                                      span);
  return true;
}

}  // namespace opwright::cuda
