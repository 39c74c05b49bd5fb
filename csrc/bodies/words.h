// Writes a kernel's tensors and numbers as the words that a compiled body reads.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "opwright/bodies/call.h"
#include "opwright/core/numeric/complex.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::bodies {

// A tensor of a call. `leading` is where its `...` stands among its `rank` other axes, or -1. A
// total is a result that every position adds to.
struct Slot {
  template <class T>
  Slot(const std::optional<T>& given, int rank, int leading, bool is_total = false)
      : tensor(given ? &*given : nullptr), rank(rank), leading(leading), is_total(is_total) {}
  Slot(const TensorBase& given, int rank, int leading, bool is_total = false)
      : tensor(&given), rank(rank), leading(leading), is_total(is_total) {}

  int word_count() const { return 1 + kLeadingAxes + 2 * (rank + 1); }
  // How many real numbers an element has. Strides and offsets count those.
  int parts() const { return is_complex(tensor->dtype()) ? 2 : 1; }

  const TensorBase* tensor;
  int rank;
  int leading;
  bool is_total;
};

// Each writes a number's words, and returns the place after them.
inline int64_t* put(int64_t* words, int64_t value) {
  *words = value;
  return words + 1;
}
inline int64_t* put(int64_t* words, bool value) { return put(words, static_cast<int64_t>(value)); }
inline int64_t* put(int64_t* words, double value) {
  return put(words, detail::bit_cast<int64_t>(value));
}
inline int64_t* put(int64_t* words, Complex<double> value) {
  return put(put(words, value.real), value.imag);
}

template <class T>
int64_t* put(int64_t* words, std::span<const T> values, const char* name, size_t size) {
  if (values.size() != size)
    fail(ErrorKind::Value, name, " has ", values.size(), " items, expected ", size);
  for (const T& each : values) words = put(words, each);
  return words;
}

template <class T, class... Others>
void put(int64_t* words, const std::optional<T>& value, Others... others) {
  if (value) put(words, *value, others...);
}

// The positions of a call. Axes of `...` that every tensor steps through evenly are merged, and the
// one that suits the lanes best comes last.
class Positions {
 public:
  // Fills in the tensors' words, which start as zeros.
  Positions(std::span<const Slot> slots, int64_t* words);

  int64_t count() const { return count_; }
  int axes() const { return axes_; }
  int64_t size(int axis) const { return sizes_[axis]; }
  int64_t stride(const Slot& slot, int axis) const;
  // Moves each tensor's address to a position.
  void move(int64_t* words, const int64_t* start, int64_t position) const;

 private:
  static constexpr int kMostAxes = 64;

  void find_axes(const Slot& model);
  bool merges(int outer, int inner) const;

  std::span<const Slot> slots_;
  int64_t count_ = 1;
  int axes_ = 0;
  int64_t sizes_[kMostAxes];
  // For each axis, the innermost of those that were merged into it.
  int original_[kMostAxes];
};

// Sums of narrow floats are made in float32, and rounded once at the end.
class Totals {
 public:
  Totals(std::span<const Slot> slots, int64_t* words);
  void finish() const;

  struct Entry {
    const TensorBase* result;
    TensorBase sums;
    int offset;
  };
  std::vector<Entry> entries;
};

// Which of a body's instances suits the optional arguments that are given. In a derivative, each
// group must be given or left out together.
int presence(std::initializer_list<std::initializer_list<bool>> groups);

void run_on_cpu(const char* name, const Compiled& compiled, std::span<const Slot> slots,
                std::span<int64_t> words);

}  // namespace opwright::bodies
