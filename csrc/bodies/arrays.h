// A body's arrays: its operands, and those that it makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "opwright/core/numeric/float_format.h"
#include "opwright/core/numeric/host_device.h"

#define OPWRIGHT_INLINE [[gnu::always_inline]] OPWRIGHT_HOST_DEVICE inline
#define OPWRIGHT_LAMBDA __attribute__((always_inline))

namespace opwright::bodies {

// An element of a bool array, in which any byte but zero is true.
struct Bool {
  Bool() = default;
  OPWRIGHT_INLINE Bool(bool value) : bits(value) {}
  OPWRIGHT_INLINE operator bool() const { return bits != 0; }

  uint8_t bits;
};

template <class T, int Rank>
struct Strided {
  template <class... Indices>
  OPWRIGHT_INLINE T& operator()(Indices... indices) const {
    [[maybe_unused]] int axis = 0;
    int64_t offset = 0;
    ((offset += indices * strides[axis++]), ...);
    return start[offset];
  }
  OPWRIGHT_INLINE int64_t size(int axis) const { return sizes[axis]; }
  OPWRIGHT_INLINE int64_t stride(int axis) const { return strides[axis]; }
  static constexpr int kRank = Rank;

  T* start;
  int64_t sizes[Rank + 1];
  int64_t strides[Rank + 1];
};

// Row-major, with no gaps.
template <class T, int Rank>
struct Dense {
  Dense() = default;
  template <class... Sizes>
  OPWRIGHT_INLINE explicit Dense(T* start, Sizes... sizes) : start(start), sizes{sizes...} {}
  OPWRIGHT_INLINE explicit Dense(const Strided<T, Rank>& array) : start(array.start) {
    for (int axis = 0; axis < Rank; ++axis) sizes[axis] = array.sizes[axis];
  }

  template <class... Indices>
  OPWRIGHT_INLINE T& operator()(Indices... indices) const {
    [[maybe_unused]] int axis = 0;
    int64_t offset = 0;
    ((offset = offset * sizes[axis++] + indices), ...);
    return start[offset];
  }
  OPWRIGHT_INLINE int64_t size(int axis) const { return sizes[axis]; }
  OPWRIGHT_INLINE int64_t stride(int axis) const {
    int64_t product = 1;
    for (int later = axis + 1; later < Rank; ++later) product *= sizes[later];
    return product;
  }
  OPWRIGHT_INLINE int64_t count() const { return stride(-1); }
  OPWRIGHT_INLINE T* data() const { return start; }
  OPWRIGHT_INLINE Dense moved_to(T* other) const {
    Dense moved = *this;
    moved.start = other;
    return moved;
  }
  static constexpr int kRank = Rank;

  T* start = nullptr;
  int64_t sizes[Rank + 1] = {};
};

// A small array whose sizes are constants. The compiler keeps it in registers where it can.
template <class T, int64_t... Sizes>
struct Fixed {
  static constexpr int kRank = sizeof...(Sizes);

  template <class... Indices>
  OPWRIGHT_INLINE T& operator()(Indices... indices) {
    int64_t offset = 0;
    ((offset = offset * Sizes + indices), ...);
    return elements[offset];
  }
  OPWRIGHT_INLINE Dense<T, kRank> moved_to(T* other) const {
    return Dense<T, kRank>(other, Sizes...);
  }
  OPWRIGHT_INLINE int64_t size(int axis) const { return moved_to(nullptr).size(axis); }
  OPWRIGHT_INLINE int64_t stride(int axis) const { return moved_to(nullptr).stride(axis); }
  OPWRIGHT_INLINE int64_t count() const { return (Sizes * ...); }
  OPWRIGHT_INLINE T* data() { return elements; }

  T elements[(Sizes * ...)];
};

// `release` is null for memory that lasts until the call ends.
struct Memory {
  void* data = nullptr;
  size_t bytes = 0;
  void (*release)(void* data, size_t bytes) = nullptr;
};

// An array that keeps its memory from one allocation to the next. `source` has `allocate`, `zero`
// and `copy`.
template <class T, int Rank>
class Local : public Dense<T, Rank> {
 public:
  Local() = default;
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  OPWRIGHT_INLINE ~Local() { release(memory_); }

  template <class Source, class... Sizes>
  OPWRIGHT_INLINE void allocate(Source& source, Sizes... sizes) {
    int axis = 0;
    ((this->sizes[axis++] = sizes), ...);
    if (const size_t wanted = bytes(); wanted > memory_.bytes) {
      const size_t doubled = 2 * memory_.bytes;
      release(memory_);
      memory_ = {};
      memory_ = source.allocate(wanted > doubled ? wanted : doubled);
      this->Dense<T, Rank>::start = static_cast<T*>(memory_.data);
    }
  }

  template <class Source>
  OPWRIGHT_INLINE void zero(Source& source) const {
    if (const size_t size = bytes(); size > 0) source.zero(this->data(), size);
  }

  // Begins an array that `grow` will lengthen. Its last axis stays as long as it has ever been.
  template <class Source, class... Sizes>
  OPWRIGHT_INLINE void start(Source& /*source*/, int64_t rows, Sizes... /*empty*/) {
    if constexpr (Rank > 1) this->sizes[0] = rows;
  }

  template <class Source>
  OPWRIGHT_INLINE void grow(Source& source, int64_t size, bool zeroes) {
    const int64_t old = this->sizes[Rank - 1];
    if (__builtin_expect(size <= old, 1)) return;
    this->sizes[Rank - 1] = size > 2 * old ? size : 2 * old;
    const Memory before = memory_;
    memory_ = source.allocate(bytes());
    this->Dense<T, Rank>::start = static_cast<T*>(memory_.data);
    if (zeroes) zero(source);
    for (int64_t row = 0; old > 0 && row < (Rank > 1 ? this->sizes[0] : 1); ++row) {
      source.copy(this->data() + row * this->sizes[Rank - 1],
                  static_cast<T*>(before.data) + row * old, old * sizeof(T));
    }
    release(before);
  }

 private:
  // Too many to count is more than any allocator gives.
  OPWRIGHT_INLINE size_t bytes() const {
    double estimate = sizeof(T);
    size_t exact = sizeof(T);
    for (int axis = 0; axis < Rank; ++axis) {
      estimate *= static_cast<double>(this->sizes[axis]);
      exact *= static_cast<size_t>(this->sizes[axis]);
    }
    return estimate < 0x1p62 ? exact : size_t{1} << 62;
  }

  OPWRIGHT_INLINE static void release(const Memory& memory) {
    if (memory.release != nullptr) memory.release(memory.data, memory.bytes);
  }

  Memory memory_;
};

}  // namespace opwright::bodies
