// Streams, guards and checks. It needs CUDA's headers, but not nvcc.
#pragma once

#include <cuda_runtime.h>
#include <mutex>
#include <vector>

#include "opwright/toolkit/aten/aten.h"

#ifndef OPWRIGHT_PORTED  // A ported library has included its own.
#include "opwright/toolkit/aten/standalone/cuda.h"
#endif

namespace opwright::aten::cuda {

inline DeviceIndex current_device() { return internal::with_index(kCUDA).index(); }

class CUDAStream {
 public:
  CUDAStream(cudaStream_t stream, Device device) : stream_(stream), device_(device) {}

  cudaStream_t stream() const { return stream_; }
  operator cudaStream_t() const { return stream_; }
  Device device() const { return device_; }
  DeviceIndex device_index() const { return device_.index(); }
  void synchronize() const {
    const DeviceGuard guard(device_);
    C10_CUDA_CHECK(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  Device device_;
};

// That of the framework which made the call.
inline CUDAStream getCurrentCUDAStream(DeviceIndex index = -1) {
  const Device device = internal::with_index(Device(kCUDA, index));
  return {internal::current_cuda_stream(device), device};
}

class OptionalCUDAGuard : OptionalDeviceGuard {
 public:
  explicit OptionalCUDAGuard(std::optional<Device> device = std::nullopt)
      : OptionalDeviceGuard(device) {
    TORCH_CHECK(!device || device->is_cuda(), "a CUDA guard was given the device ", *device);
  }
};

class CUDAGuard : OptionalCUDAGuard {
 public:
  explicit CUDAGuard(Device device) : OptionalCUDAGuard(device) {}
  explicit CUDAGuard(DeviceIndex index) : CUDAGuard(Device(kCUDA, index)) {}
};

inline cudaDeviceProp* getDeviceProperties(DeviceIndex index) {
  const int device = internal::with_index(Device(kCUDA, index)).index();
  static std::mutex mutex;
  static std::vector<std::optional<cudaDeviceProp>> known(device_count());
  const std::lock_guard lock(mutex);
  if (!known[device]) {
    cudaDeviceProp properties{};
    C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, device));
    known[device] = properties;
  }
  return &*known[device];
}
inline cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(-1); }
template <class T>
OPWRIGHT_HOST_DEVICE T ATenCeilDiv(T a, T b) {
  return ceil_div(a, b);
}
inline int warp_size() { return getCurrentDeviceProperties()->warpSize; }

namespace detail {

inline constexpr int MAX_TENSORINFO_DIMS = 25;

// A tensor of any rank as plain data.
template <class T, class Index>
struct TensorInfo {
  T* data;
  Index sizes[MAX_TENSORINFO_DIMS];
  Index strides[MAX_TENSORINFO_DIMS];
  int dims;
};

inline bool canUse32BitIndexMath(const Tensor& tensor) {
  return internal::fits_32_bits(tensor) && tensor.numel() < INT32_MAX;
}

// A tensor with no dimensions is given one.
template <class T, class Index>
TensorInfo<T, Index> getTensorInfo(const Tensor& tensor) {
  TORCH_CHECK(tensor.dim() < MAX_TENSORINFO_DIMS, "a TensorInfo cannot hold ", tensor.dim(),
              " dimensions");
  TensorInfo<T, Index> info{
      tensor.data_ptr<T>(), {1}, {1}, std::max(static_cast<int>(tensor.dim()), 1)};
  for (int d = 0; d < tensor.dim(); ++d) {
    info.sizes[d] = static_cast<Index>(tensor.size(d));
    info.strides[d] = static_cast<Index>(tensor.stride(d));
  }
  return info;
}

// Where the element with this row-major number is. `Dims` is the rank, or -1 if that is not known.
template <class T, class Index, int Dims>
struct IndexToOffset {
  OPWRIGHT_HOST_DEVICE static Index get(Index number, const TensorInfo<T, Index>& info) {
    Index offset = 0;
    for (int d = (Dims < 0 ? info.dims : Dims) - 1; d > 0; number /= info.sizes[d--]) {
      offset += number % info.sizes[d] * info.strides[d];
    }
    return offset + number * info.strides[0];
  }
};

}  // namespace detail

}  // namespace opwright::aten::cuda

#define AT_CUDA_CHECK(...) C10_CUDA_CHECK(__VA_ARGS__)
#define C10_WARP_SIZE 32
#define CUDA_KERNEL_ASSERT(...) ((__VA_ARGS__) ? void() : __trap())
