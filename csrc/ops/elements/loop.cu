// The GPU's loop over elements.
#include "opwright/core/device_guard.h"
#include "opwright/cuda/indexer.cuh"
#include "opwright/ops/elements/loop.h"
#include "opwright/toolkit/cuda.cuh"

namespace opwright::elements {
namespace {

using Indexer = cuda::detail::Indexer<kMaxOperands>;

template <class F>
struct AtIndex {
  __device__ void operator()(int64_t i) const { function(indexer.at(i).data()); }

  F function;
  Indexer indexer;
};

void run_on_cuda(const Function& function, const Loop& loop, Device device) {
  const DeviceGuard guard(device);
  cudaStream_t stream = cuda::current_stream(device);
  const auto launch = [&]<class F>(const F& chosen) {
    toolkit::for_each_index(stream, loop.numel, AtIndex<F>{chosen, Indexer(loop)});
  };
  std::visit(launch, function);
  cuda::check_launch("element_kernel");
}

[[maybe_unused]] const bool registered = (register_runner(kCUDA, run_on_cuda), true);

}  // namespace
}  // namespace opwright::elements
