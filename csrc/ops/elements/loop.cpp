// The CPU's loop over elements, and the choice between it and another device's.
#include "opwright/ops/elements/loop.h"

#include "opwright/core/parallel.h"
#include "opwright/ops/quantized/affine_rows.h"

namespace opwright::elements {
namespace {

// The fewest calls that are worth a thread.
template <class F>
constexpr int64_t kGrain = int64_t{1} << 16;
// Each call of these covers a range.
template <>
constexpr int64_t kGrain<Extremes> = 256;
template <>
constexpr int64_t kGrain<CountSet> = 256;
template <>
constexpr int64_t kGrain<ListSet> = 256;
// Several calls of these may write one element, so they stay in order on one thread.
template <>
constexpr int64_t kGrain<Scatter> = INT64_MAX;

// Each `run_dense` handles a run that lies as most do, faster than an element at a time.
template <class F>
bool run_dense(const F& /*function*/, const Loop::Pointers& /*data*/, const Loop::Steps& /*steps*/,
               int64_t /*count*/) {
  return false;
}

bool is_one_block(const Loop::Steps& steps, int64_t width) {
  return steps[0] == width && steps[1] == width && steps[2] == 0;
}

bool run_dense(Gather gather, const Loop::Pointers& data, const Loop::Steps& steps, int64_t count) {
  if (!is_one_block(steps, gather.width)) return false;
  std::memcpy(data[0], data[1] + at<int64_t>(data[2]), count * gather.width);
  return true;
}

bool run_dense(Scatter scatter, const Loop::Pointers& data, const Loop::Steps& steps,
               int64_t count) {
  if (!is_one_block(steps, scatter.width)) return false;
  std::memcpy(data[1] + at<int64_t>(data[2]), data[0], count * scatter.width);
  return true;
}

template <class To, class From>
bool run_dense(Rescale<To, From> /*function*/, const Loop::Pointers& data, const Loop::Steps& steps,
               int64_t count) {
  if (steps != Loop::Steps{sizeof(To), sizeof(From), 0, 0}) return false;
  OPWRIGHT_FOR_ACTIVE_ISA(affine_row<To, From>)(&at<To>(data[0]), &at<From>(data[1]), count,
                                                {at<double>(data[2]), at<int64_t>(data[3])});
  return true;
}

// Takes copies, which the function's writes cannot alias, so that they stay in registers.
template <class F>
void run(const F function, Loop::Pointers data, const Loop::Steps steps, int64_t count) {
  if (run_dense(function, data, steps, count)) return;
  while (true) {
    function(data.data());
    if (--count == 0) return;
    for (size_t k = 0; k < kMaxOperands; ++k) data[k] += steps[k];
  }
}

template <class F>
void run_in_threads(const F& function, const Loop& loop) {
  parallel_for(0, loop.numel, kGrain<F>, [&](int64_t begin, int64_t end) {
    loop.for_each_run(begin, end, [&](const auto& data, const auto& steps, int64_t count) {
      run(function, data, steps, count);
    });
  });
}

void run_on_cpu(const Function& function, const Loop& loop, Device /*device*/) {
  std::visit([&](const auto& chosen) { run_in_threads(chosen, loop); }, function);
}

static_assert(kCPU == DeviceType{0});
constinit std::array<Runner, kDeviceTypeCount> runners{run_on_cpu};

}  // namespace

void for_each(const Function& function, std::initializer_list<TensorBase> operands) {
  const TensorBase& first = *operands.begin();
  if (first.numel() == 0 || first.is_meta()) return;
  const Runner runner = runners[static_cast<size_t>(first.device().type())];
  if (runner == nullptr) {
    fail(ErrorKind::NotImplemented, "this operator has no kernel for ", first.key());
  }
  std::array<const TensorBase*, kMaxOperands> padded{};
  for (size_t k = 0; k < kMaxOperands; ++k) {
    padded[k] = k < operands.size() ? operands.begin() + k : &first;
  }
  runner(function, Loop(padded), first.device());
}

void register_runner(DeviceType type, Runner runner) noexcept {
  runners[static_cast<size_t>(type)] = runner;
}

}  // namespace opwright::elements
