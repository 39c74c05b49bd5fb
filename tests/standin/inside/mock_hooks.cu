// The CUDA calls that the mock frameworks make, through ctypes. Each returns CUDA's error.
#include <cuda_runtime.h>

#define HOOK extern "C" __attribute__((visibility("default"))) int

namespace {

__global__ void fill(float* data, size_t count, float first, float step) {
  for (size_t i = 0; i < count; ++i) data[i] = first + (step * static_cast<float>(i));
}

}  // namespace

// A framework has a runtime of its own, which knows only the thread's context.
HOOK mock_get_device(int* device) {
  void* get_context = nullptr;
  void* context = nullptr;
  cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &get_context, 0, cudaEnableDefault, nullptr);
  if (get_context == nullptr) return cudaGetLastError();
  reinterpret_cast<int (*)(void**)>(get_context)(&context);
  *device = 0;
  return context != nullptr ? cudaGetDevice(device) : cudaSuccess;
}

HOOK mock_set_device(int device) { return cudaSetDevice(device); }

HOOK mock_create_stream(cudaStream_t* stream, bool is_blocking) {
  return cudaStreamCreateWithFlags(stream, is_blocking ? cudaStreamDefault : cudaStreamNonBlocking);
}

HOOK mock_wait_stream(cudaStream_t waiter, cudaStream_t awaited) {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, awaited);
  cudaStreamWaitEvent(waiter, event);
  cudaEventDestroy(event);
  return cudaGetLastError();
}

// A framework's allocator may grow while that framework captures.
HOOK mock_allocate(void** data, size_t bytes) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  const cudaError_t error = cudaMalloc(data, bytes);
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaGetLastError();
  return error;
}

HOOK mock_fill(float* data, size_t count, float first, float step, cudaStream_t stream) {
  fill<<<1, 1, 0, stream>>>(data, count, first, step);
  return cudaGetLastError();
}

HOOK mock_download(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return cudaGetLastError();
}

HOOK mock_upload(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream);
}

HOOK mock_begin_capture(cudaStream_t stream) {
  return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

HOOK mock_end_capture(cudaStream_t stream, cudaGraphExec_t* runnable) {
  cudaGraph_t graph = nullptr;
  if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphInstantiate(runnable, graph);
  cudaGraphDestroy(graph);
  return cudaGetLastError();
}

HOOK mock_destroy_graph(cudaGraphExec_t runnable) { return cudaGraphExecDestroy(runnable); }

HOOK mock_launch_graph(cudaGraphExec_t runnable, cudaStream_t stream) {
  return cudaGraphLaunch(runnable, stream);
}
