// Small CUDA programs, right and wrong, for checking the stand-in itself. Each returns its answer,
// or the CUDA error that it ends in.
#include <cuda_fp16.h>

#define PROGRAM extern "C" __attribute__((visibility("default"))) int

namespace {

int* zeros(int count) {
  void* data = nullptr;
  cudaMalloc(&data, count * sizeof(int));
  cudaMemsetAsync(data, 0, count * sizeof(int));
  cudaDeviceSynchronize();
  return static_cast<int*>(data);
}

int first_of(const int* data) {
  int value = -1;
  cudaMemcpy(&value, data, sizeof(int), cudaMemcpyDeviceToHost);
  return value;
}

int outcome() {
  const cudaError_t launch = cudaGetLastError();
  return launch != cudaSuccess ? launch : cudaDeviceSynchronize();
}

cudaStream_t side_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

template <class T>
__global__ void store(T* address, T value) {
  *address = value;
}

template <bool kBarrier>
__global__ void sum_thread_numbers(int* total) {
  extern __shared__ __align__(16) int partial[];
  __shared__ __half scale;
  if (threadIdx.x == 0) scale = __float2half(2);
  int sum = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  if (kBarrier) __syncthreads();
  if (threadIdx.x < blockDim.x / warpSize) {
    atomicAdd(total, partial[threadIdx.x] * static_cast<int>(__half2float(scale)));
  }
}

__global__ void split_warp() {
  if (threadIdx.x < 16) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

template <bool kBarrier>
int doubled_sum() {
  int* total = zeros(1);
#define LAUNCH(kernel, ...) kernel<<<3, 128, 4 * sizeof(int)>>>(__VA_ARGS__)
  LAUNCH(sum_thread_numbers<kBarrier>, total);
  return first_of(total);
}

}  // namespace

PROGRAM reduce() { return doubled_sum<true>(); }
PROGRAM reduce_without_barrier() { return doubled_sum<false>(); }
PROGRAM read_from_host() { return *zeros(1); }

PROGRAM read_without_waiting() {
  int* data = zeros(1);
  store<<<1, 1, 0, side_stream()>>>(data, 7);
  return first_of(data);
}

PROGRAM use_other_devices_memory() {
  int* data = zeros(1);
  cudaSetDevice(1);
  store<<<1, 1>>>(data, 7);
  return outcome();
}

PROGRAM use_other_devices_stream() {
  cudaStream_t stream = side_stream();
  cudaSetDevice(1);
  store<<<1, 1, 0, stream>>>(zeros(1), 7);
  return outcome();
}

PROGRAM use_after_free() {
  int* data = zeros(1);
  cudaFreeAsync(data, nullptr);
  store<<<1, 1>>>(data, 7);
  return outcome();
}

PROGRAM write_past_end() {
  int* data = zeros(3);
  store<<<1, 1>>>(data, 7);
  store<<<1, 1>>>(data + 3, 7);
  return outcome();
}

PROGRAM misalign() {
  store<<<1, 1>>>(reinterpret_cast<int4*>(zeros(8) + 1), int4{});
  return outcome();
}

PROGRAM launch_empty_grid() {
  store<<<0, 1>>>(zeros(1), 7);
  return outcome();
}

PROGRAM wait_at_different_barriers() {
  split_warp<<<1, 32>>>();
  return outcome();
}

PROGRAM allocate_while_capturing() {
  void* data = nullptr;
  cudaStreamBeginCapture(side_stream(), cudaStreamCaptureModeGlobal);
  return cudaMalloc(&data, 4);
}
