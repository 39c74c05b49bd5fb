#undef OPWRIGHT_UNCHECKED_INDICES  // as in a Debug build

#include "api/functions.h"

// The stand-in defines no architecture, and would run the atomics that are meant for the host.
#if !defined(__NVCC__) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 750
#endif

#include "bodies.h"
#include "opwright/core/backend.h"
#include "opwright/toolkit/cuda.cuh"

namespace kit::kernels {
namespace {

struct OnStream {
  template <class Body>
  void operator()(int64_t count, const Body& body) const {
    for_each_index(stream, count, body);
  }

  cudaStream_t stream;
};

struct Found {
  double value;
  int place;
};

// Each thread writes down what it was told by four reductions.
__global__ void reduce(const double* x, Accessor<double, 2> told) {
  const int thread = threadIdx.x + blockDim.x * threadIdx.y;
  const auto better = [](Found a, Found b) { return a.value > b.value ? a : b; };
  told(0, thread) = warp_reduce(x[thread], Sum{});
  told(1, thread) = block_reduce(x[thread], Sum{});
  told(2, thread) = block_reduce(Half(x[thread]), Min{});
  told(3, thread) = block_reduce(Found{x[thread], thread}, better).place;
}

template <class T>
void add_to_itself(cudaStream_t stream, const Tensor& x, const Tensor& result) {
  const cuda_t<T>* from = cuda_data<T>(x);
  cuda_t<T>* to = cuda_data<T>(result);
  for_each_index(stream, x.numel(),
                 [=] __device__(int64_t i) { atomicAdd(to + i, __ldg(from + i)); });
}

}  // namespace

Tensor weighted_rows_cuda(cudaStream_t stream, const Tensor& x,
                          const std::optional<Tensor>& weight) {
  return weigh(OnStream{stream}, x, weight);
}

void philox_cuda(cudaStream_t stream_, const Tensor& out, int64_t seed, int64_t stream,
                 int64_t block) {
  draw(OnStream{stream_}, out, seed, stream, block);
}

Tensor update_cuda(cudaStream_t stream, const Tensor& cells, const Tensor& index,
                   const Tensor& values, std::string_view how) {
  return apply(OnStream{stream}, cells, index, values, how);
}

Tensor reduced(cudaStream_t stream, const Tensor& x, std::span<const int64_t> block) {
  Tensor told = empty({4, x.numel()}, kFloat64);
  reduce<<<1, dim3(block[0], block[1]), 0, stream>>>(x.data<double>(), accessor<double, 2>(told));
  return told;
}

Tensor doubled(cudaStream_t stream, const Tensor& x) {
  Tensor result = clone(x);
  switch_dtype<Half, BFloat16, float>(x.dtype(),
                                      [&]<class T>() { add_to_itself<T>(stream, x, result); });
  return result;
}

void draw_in_graph(cudaStream_t stream, const Tensor& x) {
  struct Capture {
    explicit Capture(Stream before)
        : before(before), own(backend(kCUDA).create_stream(before.device)) {
      backend(kCUDA).set_current_stream(own);
      cudaStreamBeginCapture(static_cast<cudaStream_t>(own.handle), cudaStreamCaptureModeGlobal);
    }
    ~Capture() {
      cudaGraph_t graph = nullptr;
      cudaStreamEndCapture(static_cast<cudaStream_t>(own.handle), &graph);
      backend(kCUDA).set_current_stream(before);
    }
    Stream before, own;
  };
  const Capture capture({x.device(), stream});
  draw_seed(std::nullopt);
}

std::vector<int64_t> properties(cudaStream_t /*stream*/, const Tensor& x) {
  const DeviceProperties& device = device_properties(x.device());
  return {device.multiprocessor_count,
          device.max_threads_per_block,
          device.warp_size,
          device.shared_memory_per_block,
          device.shared_memory_per_block_optin,
          device.compute_capability};
}

}  // namespace kit::kernels
