// The GPU's loop over elements.
#include <algorithm>

#include "opwright/core/device/device_guard.h"
#include "opwright/cuda/indexer.cuh"
#include "opwright/cuda/launch.h"
#include "opwright/ops/elements/loop.h"

namespace opwright::elements {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 16;

using Indexer = cuda::detail::Indexer<kMaxOperands>;

template <class F>
__global__ void element_kernel(const F function, const Indexer indexer) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  const int64_t first = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (int64_t i = first; i < indexer.numel(); i += threads) function(indexer.at(i).data());
}

void run_on_cuda(const Function& function, const Loop& loop, Device device) {
  const DeviceGuard guard(device);
  cudaStream_t stream = cuda::current_stream(device);
  const int64_t most_blocks =
      int64_t{kBlocksPerMultiprocessor} * cuda::multiprocessor_count(device);
  const auto blocks = static_cast<unsigned>(std::min((loop.numel - 1) / kThreads + 1, most_blocks));
  const Indexer indexer(loop);
  std::visit(
      [&](const auto& chosen) { element_kernel<<<blocks, kThreads, 0, stream>>>(chosen, indexer); },
      function);
  cuda::check_launch("element_kernel");
}

[[maybe_unused]] const bool registered = (register_runner(kCUDA, run_on_cuda), true);

}  // namespace
}  // namespace opwright::elements
