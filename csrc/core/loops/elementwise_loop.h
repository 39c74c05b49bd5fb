// The CPU loop of an elementwise operator.
//
// The scalar function always runs over contiguous elements of the types it computes in, which is
// the loop that compilers vectorise. Anything else is passed through a small buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "opwright/core/loops/clones.h"
#include "opwright/core/loops/elementwise.h"
#include "opwright/core/loops/host_threads.h"
#include "opwright/core/loops/patches/patch.h"
#include "opwright/core/parallel.h"

namespace opwright::elementwise {

// A patch of a transposed operand is this tall, so that it uses the whole of each cache line.
inline constexpr int64_t kTransposedRows = 16;

// The fewest elements that are worth a thread. A host's threads are awake between its operators.
inline int64_t threaded_grain() { return detail::has_host_threads() ? 1 << 14 : 1 << 16; }

// Computes `count` contiguous values. The output's come first.
using RowFunction = void(const void* functor, int64_t count, void* const* values);

template <class Functor, class Elements = typename Functor::Elements>
struct RowOf;

template <class Functor, class Output, class... Inputs>
struct RowOf<Functor, Output(Inputs...)> {
#ifdef OPWRIGHT_CLONES
  [[gnu::flatten]]
#endif
  static void compute(const void* functor, int64_t count, void* const* values) {
    compute_from(*static_cast<const Functor*>(functor), count,
                 static_cast<Computed<Output>*>(values[0]), values + 1,
                 std::index_sequence_for<Inputs...>());
  }

  // The output is either apart from an input or exactly on top of it, so nothing that the loop
  // writes is read later.
  template <size_t... K>
  OPWRIGHT_INLINE_CALLEES static void compute_from(const Functor functor, int64_t count,
                                                   Computed<Output>* __restrict results,
                                                   [[maybe_unused]] void* const* inputs,
                                                   std::index_sequence<K...> /*positions*/) {
    for (int64_t i = 0; i < count; ++i) {
      results[i] = as_computed<Output>(functor(static_cast<Computed<Inputs>*>(inputs[K])[i]...));
    }
  }
};

// Cuts N operands into patches. It knows no dtype, so that all of an operator's instances share it.
template <size_t N>
class PatchLoop {
 public:
  PatchLoop(RowFunction* compute, const void* functor, const std::array<ScalarType, N>& dtypes,
            int64_t grain)
      : compute_(compute), functor_(functor), grain_(grain) {
    for (size_t k = 0; k < N; ++k) access_[k] = OPWRIGHT_FOR_ACTIVE_ISA(access_to)(dtypes[k]);
  }

  [[gnu::noinline]] void run(const StridedLoop<N>& loop) const {
    if (loop.numel == 0) return;
    if (is_transposed(loop)) return run_rows(loop, kPatchElements / kTransposedRows);
    if (loop.sizes.size() > 1 && loop.sizes[0] <= kPatchElements / 2) {
      return run_rows(loop, loop.sizes[0]);
    }
    detail::split_range(0, loop.numel, grain_, [&](int64_t begin, int64_t end) {
      loop.for_each_run(begin, end, [&](const Pointers& data, const Steps& steps, int64_t count) {
        run_band(data, steps, {}, count, 1, needs_buffers(steps) ? kPatchElements : count);
      });
    });
  }

 private:
  using Pointers = typename StridedLoop<N>::Pointers;
  using Steps = typename StridedLoop<N>::Steps;

  static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

  bool needs_buffers(const Steps& steps) const {
    for (size_t k = 0; k < N; ++k) {
      if (!access_[k].is_direct({nullptr, steps[k], 0, 1, 1})) return true;
    }
    return false;
  }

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
    detail::split_range(
        0, loop.numel / columns, grain_ / columns + height,
        [&](int64_t begin, int64_t end) { rows.for_each_run(begin, end, run_bands); });
  }

  [[gnu::noinline]] void run_band(const Pointers& data, const Steps& steps, const Steps& row_steps,
                                  int64_t columns, int64_t rows, int64_t width) const {
    // The extra lines keep the buffers from competing for the same places in the cache.
    alignas(kCacheLine) char buffers[N][kPatchElements * sizeof(Complex<double>) + 5 * kCacheLine];
    for (int64_t column = 0; column < columns; column += width) {
      Patch patches[N];
      void* values[N];
      for (size_t k = 0; k < N; ++k) {
        patches[k] = {data[k] + column * steps[k], steps[k], row_steps[k],
                      smaller(width, columns - column), rows};
        const bool is_direct = access_[k].is_direct(patches[k]);
        values[k] = is_direct ? patches[k].data : buffers[k];
        if (k > 0 && !is_direct) access_[k].read(values[k], patches[k]);
      }
      compute_(functor_, patches[0].count(), values);
      if (values[0] == buffers[0]) access_[0].write(patches[0], values[0]);
    }
  }

  RowFunction* compute_;
  const void* functor_;
  int64_t grain_;
  PatchAccess access_[N];
};

template <class Functor, class... Inputs>
void run_on_cpu(const Functor& functor, const TensorBase& output, const Inputs&... inputs) {
  const PatchLoop<sizeof...(Inputs) + 1> patches(
      detail::on_active_isa<RowFunction, RowOf<Functor>::compute>, &functor,
      {output.dtype(), inputs.dtype()...},
      Functor::kIsThreaded ? threaded_grain() : output.numel());
  patches.run(loop_over(output, static_cast<const TensorBase&>(inputs)...));
}

}  // namespace opwright::elementwise
