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

// An array that keeps its memory from one allocation to the next. A `Source` owns that memory, and
// has `allocate`, `release`, `zero` and `copy`.
template <class T, int Rank>
class Local : public Dense<T, Rank> {
 public:
  template <class Source, class... Sizes>
  OPWRIGHT_INLINE void allocate(Source& source, Sizes... sizes) {
    int axis = 0;
    ((this->sizes[axis++] = sizes), ...);
    const double wanted = (static_cast<double>(sizes) * ... * sizeof(T));
    if (__builtin_expect(wanted > capacity_, 0)) {
      capacity_ = wanted > 2 * capacity_ ? wanted : 2 * capacity_;
      this->start = replaced(source, this->start, capacity_);
    }
  }

  template <class Source>
  OPWRIGHT_INLINE void zero(Source& source) const {
    if (this->start != nullptr) source.zero(this->start, this->count() * sizeof(T));
  }

  // Begins an array that `grow` will lengthen. Its last axis stays as long as it has ever been.
  template <class Source, class... Sizes>
  OPWRIGHT_INLINE void begin(Source& /*source*/, int64_t rows, Sizes... /*empty*/) {
    if constexpr (Rank > 1) this->sizes[0] = rows;
  }

  template <class Source>
  OPWRIGHT_INLINE void grow(Source& source, int64_t size, bool zeroes) {
    const int64_t old = this->sizes[Rank - 1];
    if (__builtin_expect(size <= old, 1)) return;
    const int64_t length = this->sizes[Rank - 1] = size > 2 * old ? size : 2 * old;
    this->start =
        lengthened(source, this->start, Rank > 1 ? this->sizes[0] : 1, old, length, zeroes);
  }

 private:
  // Sizes are multiplied as floats, which cannot overflow. No allocator gives the limit.
  template <class Source>
  [[gnu::noinline]] OPWRIGHT_HOST_DEVICE static T* replaced(Source& source, T* old, double bytes) {
    source.release(old);
    return static_cast<T*>(source.allocate(static_cast<size_t>(bytes < 0x1p62 ? bytes : 0x1p62)));
  }

  template <class Source>
  [[gnu::noinline]] OPWRIGHT_HOST_DEVICE static T* lengthened(Source& source, T* old, int64_t rows,
                                                              int64_t before, int64_t after,
                                                              bool zeroes) {
    T* const data = replaced(source, nullptr,
                             static_cast<double>(after) * static_cast<double>(rows * sizeof(T)));
    if (zeroes) source.zero(data, rows * after * sizeof(T));
    for (int64_t row = 0; before > 0 && row < rows; ++row)
      source.copy(data + row * after, old + row * before, before * sizeof(T));
    source.release(old);
    return data;
  }

  double capacity_ = 0;
};

}  // namespace opwright::bodies
