// The CPU loop of an elementwise operator. Only for `.isa.cpp` sources.
//
// The scalar function always runs over contiguous elements of the types it computes in, which is
// the loop that compilers vectorise. Anything else is passed through a small buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "opwright/core/elementwise.h"
#include "opwright/core/numeric/convert_row.h"
#include "opwright/core/parallel.h"

namespace opwright::OPWRIGHT_ISA {

// Small enough that every operand's buffer stays in the first-level cache.
inline constexpr int64_t kElementwiseBlock = 512;
inline constexpr int64_t kElementwiseGrain = 1 << 16;

// One operand's elements along a run, `step` bytes apart.
template <class Element>
class Lane {
 public:
  using Value = Computed<Element>;

  // Bools are never used where they lie, since other frameworks let them hold any byte.
  static bool is_direct(int64_t step) {
    return std::is_same_v<Element, Value> && !std::is_same_v<Element, bool> && is_dense(step);
  }

  const Value* read(const char* data, int64_t step, int64_t count) {
    if (is_direct(step)) return reinterpret_cast<const Value*>(data);
    if (is_dense(step)) {
      convert_row(values_, reinterpret_cast<const Element*>(data), count);
    } else if (step == 0) {
      const auto value = convert<Value>(load<Element>(data));
      for (int64_t i = 0; i < count; ++i) values_[i] = value;
    } else if constexpr (SmallFloat<Element>) {
      Element gathered[kElementwiseBlock];
      for (int64_t i = 0; i < count; ++i) gathered[i] = load<Element>(data + i * step);
      convert_row(values_, gathered, count);
    } else {
      for (int64_t i = 0; i < count; ++i) values_[i] = load<Element>(data + i * step);
    }
    return values_;
  }

  // Where to put results, which `write` then moves into the tensor unless they are there already.
  Value* target(char* data, int64_t step) {
    return is_direct(step) ? reinterpret_cast<Value*>(data) : values_;
  }

  void write(char* data, int64_t step, int64_t count) const {
    if (is_direct(step)) return;
    if (is_dense(step)) return convert_row(reinterpret_cast<Element*>(data), values_, count);
    Element narrowed[kElementwiseBlock];
    convert_row(narrowed, values_, count);
    for (int64_t i = 0; i < count; ++i) *reinterpret_cast<Element*>(data + i * step) = narrowed[i];
  }

 private:
  static bool is_dense(int64_t step) { return step == sizeof(Element); }

  alignas(64) Value values_[kElementwiseBlock];
};

// The output is either apart from an input or exactly on top of it, so iterations are independent.
template <class Functor, class Result, class... Values>
[[gnu::flatten]] void map_block(const Functor functor, int64_t count, Result* results,
                                const Values*... inputs) {
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < count; ++i) results[i] = convert<Result>(functor(inputs[i]...));
}

template <class Functor, class Elements = typename Functor::Elements>
struct ElementwiseRun;

template <class Functor, class Output, class... Inputs>
struct ElementwiseRun<Functor, Output(Inputs...)> {
  using Loop = StridedLoop<sizeof...(Inputs) + 1>;

  void operator()(const typename Loop::Pointers& data, const typename Loop::Steps& steps,
                  int64_t count) const {
    for (int64_t done = 0; done < count; done += kElementwiseBlock) {
      typename Loop::Pointers block = data;
      for (size_t k = 0; k < block.size(); ++k) block[k] += done * steps[k];
      const int64_t size = count - done < kElementwiseBlock ? count - done : kElementwiseBlock;
      run_block(block, steps, size, std::index_sequence_for<Inputs...>());
    }
  }

  template <size_t Index, class Element>
  struct InputLane : Lane<Element> {};

  template <size_t... K>
  void run_block(const typename Loop::Pointers& data, const typename Loop::Steps& steps,
                 int64_t count, std::index_sequence<K...> /*inputs*/) const {
    struct : InputLane<K, Inputs>... {
    } inputs;
    Lane<Output> output;
    map_block(functor, count, output.target(data[0], steps[0]),
              static_cast<InputLane<K, Inputs>&>(inputs).read(data[K + 1], steps[K + 1], count)...);
    output.write(data[0], steps[0], count);
  }

  Functor functor;
};

template <class Functor, class... Inputs>
void run_elementwise(const Functor& functor, const TensorBase& output, const Inputs&... inputs) {
  const auto loop = elementwise::loop_over(output, static_cast<const TensorBase&>(inputs)...);
  parallel_for(0, loop.numel, kElementwiseGrain, [&](int64_t begin, int64_t end) {
    loop.for_each_run(begin, end, ElementwiseRun<Functor>{functor});
  });
}

}  // namespace opwright::OPWRIGHT_ISA
