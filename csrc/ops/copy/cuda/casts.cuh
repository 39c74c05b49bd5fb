// What happens to one element between its load and its store. The rules are the CPU's `convert`.
#pragma once

#include <cstdint>
#include <cstring>

#include "opwright/ops/copy/cuda/blocks.cuh"

namespace opwright::cuda {

// A cast between types that are known when compiling.
template <class To, class From>
struct Cast {
  using Value = From;

  __device__ From read(const char* from) const { return load<From>(from); }
  __device__ void write(char* to, From value) const {
    *reinterpret_cast<To*>(to) = convert<To>(value);
  }
};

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

}  // namespace opwright::cuda
