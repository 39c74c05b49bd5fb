// Reaches the parts of the CUDA backend that Python cannot without a GPU.
#include <thread>

#include "api/functions.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/stream.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/cuda/indexer.cuh"
#include "opwright/cuda/launch.h"
#include "opwright/hosts/library/c/streams.cpp"  // NOLINT: the stand-in builds no library

namespace {

using namespace opwright;

// Another framework, which lends a call its stream and memory.
struct Framework final : ForeignRuntime {
  Framework() {
    OPWRIGHT_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OPWRIGHT_CUDA_CHECK(cudaMalloc(&reserve, 4096));
  }

  StreamHandle current_stream(Device /*device*/) override { return stream; }
  Storage allocate(Device device, size_t nbytes) override {
    return Storage({.data = reserve, .nbytes = nbytes, .device = device});
  }

  cudaStream_t stream = nullptr;
  void* reserve = nullptr;
};

__global__ void find(const cuda::detail::Indexer<1> indexer, int64_t index, int64_t* offset) {
  *offset = indexer.at(index)[0] - indexer.at(0)[0];
}

}  // namespace

// Captures a cast of zeros, replays it on `value`, and returns what it made of that.
extern "C" __attribute__((visibility("default"))) int replay_captured_cast(int value) {
  Framework framework;
  const Tensor input = Tensor(allocate_tensor({1}, kFloat32, kCUDA)).fill_(0);
  Tensor dropped_during_capture = allocate_tensor({1 << 20}, kFloat32, kCUDA);

  cudaGraph_t graph = nullptr;
  OPWRIGHT_CUDA_CHECK(cudaStreamBeginCapture(framework.stream, cudaStreamCaptureModeGlobal));
  {
    const ForeignScope scope(&framework);
    hand_over(input, framework.stream);
    input.to(kInt32);
    take_back(input, framework.stream);
    dropped_during_capture = Tensor();
  }
  OPWRIGHT_CUDA_CHECK(cudaStreamEndCapture(framework.stream, &graph));

  cudaGraphExec_t runnable = nullptr;
  OPWRIGHT_CUDA_CHECK(cudaGraphInstantiate(&runnable, graph));
  hand_over(input.fill_(value), framework.stream);
  OPWRIGHT_CUDA_CHECK(cudaGraphLaunch(runnable, framework.stream));
  take_back(input, framework.stream);
  int result = 0;
  OPWRIGHT_CUDA_CHECK(cudaMemcpy(&result, framework.reserve, sizeof(int), cudaMemcpyDeviceToHost));
  return result;
}

// Fills a new tensor on a stream that a C program has chosen, and reads it on that stream alone.
extern "C" __attribute__((visibility("default"))) int fill_on_a_programs_stream(int value) {
  int result = 0;
  std::thread([&] {
    const Framework program;
    library::c::use_stream({kDLCUDA, 0}, program.stream);
    const Tensor filled = Tensor(allocate_tensor({1}, kInt32, kCUDA)).fill_(value);
    cudaMemcpyAsync(&result, filled.data_ptr(), sizeof(int), cudaMemcpyDeviceToHost,
                    program.stream);
    cudaStreamSynchronize(program.stream);
  }).join();
  return result;
}

// Where the indexer finds an element of a loop too long to run here. The sizes are fastest first.
extern "C" __attribute__((visibility("default"))) int64_t offset_of_element(int64_t a, int64_t b,
                                                                            int64_t c,
                                                                            int64_t index) {
  const TensorBase offset = allocate_tensor({}, kInt64, kCUDA);
  StridedLoop<1> loop({&offset});
  loop.numel = a * b * c;
  loop.sizes = {a, b, c};
  loop.strides[0] = {1 << 20, -5, 1};
  find<<<1, 1>>>(cuda::detail::Indexer<1>(loop), index, offset.data<int64_t>());
  return *to_host(offset).data<int64_t>();
}
