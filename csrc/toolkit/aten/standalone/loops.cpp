// The loops on the CPU.
#include "opwright/toolkit/aten/standalone/loops.h"

#include <algorithm>
#include <functional>

#include "opwright/core/parallel.h"

namespace opwright::aten::internal {

namespace {

constexpr int64_t kGrain = 1 << 16;

struct OnCpu {
  template <class Function>
  static void each(const StridedLoop<3>& loop, const Function function) {
    const auto run = [function](const StridedLoop<3>::Pointers data,
                                const StridedLoop<3>::Steps steps, int64_t count) {
      const auto walk = [=](int64_t to, int64_t left, int64_t right) {
        for (int64_t i = 0; i < count; ++i)
          function(data[0] + i * to, data[1] + i * left, data[2] + i * right);
      };
      // With steps that it knows, the compiler vectorises the usual case: a tensor and a number.
      if (steps == std::array<int64_t, 3>{Function::kSizes[0], Function::kSizes[1], 0}) {
        walk(Function::kSizes[0], Function::kSizes[1], 0);
      } else {
        walk(steps[0], steps[1], steps[2]);
      }
    };
    split(loop, run);
  }

  // Not a template, so that every function shares it.
  using Run = std::function<void(StridedLoop<3>::Pointers, StridedLoop<3>::Steps, int64_t)>;
  [[gnu::noinline]] static void split(const StridedLoop<3>& loop, const Run& run) {
    parallel_for(0, loop.numel, kGrain,
                 [&](int64_t begin, int64_t end) { loop.for_each_run(begin, end, run); });
  }

  template <class T, class Combine>
  static void reduce(const Chunks chunks, Combine combine) {
    using Total = std::conditional_t<std::is_same_v<T, float>, double, T>;
    const int64_t grain = kGrain / std::min(chunks.length, kChunk);
    parallel_for(0, chunks.rows * chunks.per_row, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t start = i % chunks.per_row * kChunk;
        const T* from =
            static_cast<const T*>(chunks.from) + i / chunks.per_row * chunks.length + start;
        Total total = std::is_same_v<Combine, Sum> ? Total{0} : from[0];
        for (int64_t k = 0; k < std::min(kChunk, chunks.length - start); ++k)
          total = combine(total, Total{from[k]});
        static_cast<T*>(chunks.to)[i] = static_cast<T>(total);
      }
    });
  }
};

}  // namespace

constinit const Loops kCpuLoops = loops_of<OnCpu>();

}  // namespace opwright::aten::internal
