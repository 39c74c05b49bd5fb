// The CPU loop of an elementwise operator. Only for `.isa.cpp` sources.
//
// The scalar function always runs over contiguous elements of the types it computes in, which is
// the loop that compilers vectorise. Anything else is passed through a small buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include "opwright/core/loops/elementwise.h"
#include "opwright/core/loops/host_threads.h"
#include "opwright/core/numeric/convert_row.h"
#include "opwright/core/parallel.h"
#include "opwright/core/platform/target.h"

namespace opwright::OPWRIGHT_ISA {

// Small enough that every operand's buffer stays in the first-level cache.
inline constexpr int64_t kPatchElements = 512;
// A patch of a transposed operand is this tall, so that it uses the whole of each cache line.
inline constexpr int64_t kTransposedRows = 16;

// A host's threads are awake between its operators, so less work is worth sharing with them.
inline int64_t elementwise_grain() {
  return opwright::detail::has_host_threads() ? 1 << 14 : 1 << 16;
}

// The elements of one operand that are computed together. Steps count bytes.
struct Patch {
  char* data;
  int64_t step;
  int64_t row_step;
  int64_t columns;
  int64_t rows;

  int64_t count() const { return rows * columns; }
  bool is_dense(int64_t size) const {
    return step == size && (rows == 1 || row_step == columns * size);
  }
};

// Brings a patch to and from the form that the scalar function works on.
template <class Element>
class PatchBuffer {
 public:
  using Value = Computed<Element>;

  [[gnu::noinline]] const Value* read(const Patch& patch) {
    if (is_direct(patch)) return reinterpret_cast<const Value*>(patch.data);
    if (patch.is_dense(sizeof(Element))) {
      convert_row(values_, reinterpret_cast<const Element*>(patch.data), patch.count());
    } else if constexpr (SmallFloat<Element>) {
      Element gathered[kPatchElements];
      gather(gathered, patch);
      convert_row(values_, gathered, patch.count());
    } else {
      gather(values_, patch);
    }
    return values_;
  }

  // Where to put results, which `write` then moves into the tensor unless they are there already.
  Value* target(const Patch& patch) {
    return is_direct(patch) ? reinterpret_cast<Value*>(patch.data) : values_;
  }

  [[gnu::noinline]] void write(const Patch& patch) const {
    if (is_direct(patch)) return;
    if (patch.is_dense(sizeof(Element))) {
      convert_row(reinterpret_cast<Element*>(patch.data), values_, patch.count());
    } else if constexpr (SmallFloat<Element>) {
      Element narrowed[kPatchElements];
      convert_row(narrowed, values_, patch.count());
      scatter(patch, narrowed);
    } else {
      scatter(patch, values_);
    }
  }

 private:
  // Bools are never used where they lie, since other frameworks let them hold any byte.
  static bool is_direct(const Patch& patch) {
    constexpr bool kUsable = std::is_same_v<Element, Value> && !std::is_same_v<Element, bool>;
    return kUsable && patch.is_dense(sizeof(Element));
  }

  // Each constant step gets a loop of its own, which vectorises.
  template <class Body>
  static void for_each_element(const Patch patch, const Body& body) {
    const auto walk = [&](int64_t step) {
      for (int64_t row = 0; row < patch.rows; ++row) {
        char* const start = patch.data + row * patch.row_step;
        for (int64_t i = 0; i < patch.columns; ++i) body(row * patch.columns + i, start + i * step);
      }
    };
    if (patch.step == 0) {
      walk(0);
    } else if (patch.step == sizeof(Element) && patch.columns >= 8) {
      walk(sizeof(Element));
    } else {
      walk(patch.step);
    }
  }

  [[gnu::flatten]] static void gather(Element* __restrict to, const Patch& patch) {
    for_each_element(patch, [&](int64_t i, const char* from) { to[i] = load<Element>(from); });
  }

  [[gnu::flatten]] static void scatter(const Patch& patch, const Element* __restrict from) {
    for_each_element(patch,
                     [&](int64_t i, char* to) { *reinterpret_cast<Element*>(to) = from[i]; });
  }

  alignas(64) Value values_[kPatchElements];
};

// The output is either apart from an input or exactly on top of it, so iterations are independent.
template <class Functor, class Result, class... Values>
[[gnu::flatten]] void map_values(const Functor functor, int64_t count, Result* results,
                                 const Values*... inputs) {
  OPWRIGHT_INDEPENDENT_ITERATIONS
  for (int64_t i = 0; i < count; ++i) results[i] = convert<Result>(functor(inputs[i]...));
}

template <class Functor, class Elements = typename Functor::Elements>
struct PatchKernel;

template <class Functor, class Output, class... Inputs>
struct PatchKernel<Functor, Output(Inputs...)> {
  template <size_t Index, class Element>
  struct InputBuffer : PatchBuffer<Element> {};

  // The output's patch comes first.
  static void run(const void* functor, const Patch* patches) {
    [&]<size_t... K>(std::index_sequence<K...>) {
      [[maybe_unused]] struct : InputBuffer<K, Inputs>... {
      } inputs;
      PatchBuffer<Output> output;
      map_values(*static_cast<const Functor*>(functor), patches->count(), output.target(*patches),
                 static_cast<InputBuffer<K, Inputs>&>(inputs).read(patches[K + 1])...);
      output.write(*patches);
    }(std::index_sequence_for<Inputs...>());
  }
};

// Cuts N operands into patches. It knows no dtype, so that all of an operator's instances share it.
template <size_t N>
class PatchLoop {
 public:
  using Kernel = void (*)(const void* functor, const Patch* patches);

  PatchLoop(Kernel kernel, const void* functor) : kernel_(kernel), functor_(functor) {}

  [[gnu::noinline]] void run(const StridedLoop<N>& loop) const {
    if (loop.numel == 0) return;
    if (is_transposed(loop)) return run_rows(loop, kPatchElements / kTransposedRows);
    if (loop.sizes.size() > 1 && loop.sizes[0] <= kPatchElements / 2) {
      return run_rows(loop, loop.sizes[0]);
    }
    parallel_for(0, loop.numel, elementwise_grain(), [&](int64_t begin, int64_t end) {
      loop.for_each_run(begin, end, [&](const Pointers& data, const Steps& steps, int64_t count) {
        run_band(data, steps, {}, count, 1, kPatchElements);
      });
    });
  }

 private:
  using Pointers = typename StridedLoop<N>::Pointers;
  using Steps = typename StridedLoop<N>::Steps;

  static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

  // Whether some input lies closer together down the rows than along them.
  static bool is_transposed(const StridedLoop<N>& loop) {
    if (loop.sizes.size() < 2 || smaller(loop.sizes[0] / 2, loop.sizes[1]) < kTransposedRows) {
      return false;
    }
    for (const Dims& strides : loop.strides) {
      if (strides[1] != 0 && std::abs(strides[1]) < std::abs(strides[0])) return true;
    }
    return false;
  }

  // Makes patches of several rows, each `width` columns wide.
  void run_rows(const StridedLoop<N>& loop, int64_t width) const {
    const int64_t columns = loop.sizes[0];
    const int64_t height = kPatchElements / width;
    StridedLoop<N> rows = loop;
    rows.sizes.assign(IntSpan(loop.sizes).subspan(1));
    Steps steps;
    for (size_t k = 0; k < N; ++k) {
      steps[k] = loop.strides[k][0];
      rows.strides[k].assign(IntSpan(loop.strides[k]).subspan(1));
    }
    const auto run_bands = [&](Pointers data, const Steps& row_steps, int64_t count) {
      for (int64_t row = 0; row < count; row += height) {
        for (size_t k = 0; row > 0 && k < N; ++k) data[k] += height * row_steps[k];
        run_band(data, steps, row_steps, columns, smaller(height, count - row), width);
      }
    };
    parallel_for(0, loop.numel / columns, elementwise_grain() / columns + height,
                 [&](int64_t begin, int64_t end) { rows.for_each_run(begin, end, run_bands); });
  }

  void run_band(const Pointers& data, const Steps& steps, const Steps& row_steps, int64_t columns,
                int64_t rows, int64_t width) const {
    for (int64_t column = 0; column < columns; column += width) {
      Patch patches[N];
      for (size_t k = 0; k < N; ++k) {
        patches[k] = {data[k] + column * steps[k], steps[k], row_steps[k],
                      smaller(width, columns - column), rows};
      }
      kernel_(functor_, patches);
    }
  }

  Kernel kernel_;
  const void* functor_;
};

template <class Functor, class... Inputs>
void run_elementwise(const Functor& functor, const TensorBase& output, const Inputs&... inputs) {
  const PatchLoop<sizeof...(Inputs) + 1> patches(PatchKernel<Functor>::run, &functor);
  patches.run(elementwise::loop_over(output, static_cast<const TensorBase&>(inputs)...));
}

}  // namespace opwright::OPWRIGHT_ISA
