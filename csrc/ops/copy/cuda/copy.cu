// `copy_` on CUDA: choosing the kernel for a copy within one device.
#include "ops/copy_.h"
#include "opwright/core/device/device_guard.h"
#include "opwright/cuda/launch.h"
#include "opwright/ops/copy/copy.h"
#include "opwright/ops/copy/cuda/linear_copy.cuh"
#include "opwright/ops/copy/cuda/tiled_copy.cuh"
#include "opwright/ops/copy/transfer.h"

namespace opwright::cuda {
namespace {

void move_bytes(cudaStream_t stream, StridedLoop<2> loop, int64_t element_size) {
  if (is_one_run(loop, {element_size, element_size})) {
    OPWRIGHT_CUDA_CHECK(cudaMemcpyAsync(loop.data[0], loop.data[1], loop.numel * element_size,
                                        cudaMemcpyDeviceToDevice, stream));
    return;
  }
  visit_word(regroup_as_words(loop, element_size), [&]<class Word>(Tag<Word>) {
    if (!try_tiled_copy<Word, Word>(stream, loop)) strided_copy(stream, loop, Cast<Word, Word>());
  });
}

// A cast, and the kernels that its pair of dtypes may have to itself.
struct Request {
  template <class To, class From>
  bool is() const {
    return to == kScalarTypeOf<To> && from == kScalarTypeOf<From>;
  }

  // Runs it if it is contiguous, and between `A` and one of `Others` in either direction.
  template <class A, class... Others>
  bool try_contiguous_between() const {
    return ((is<A, Others>() && try_packed_cast<A, Others>(stream, loop)) || ...) ||
           ((is<Others, A>() && try_packed_cast<Others, A>(stream, loop)) || ...);
  }

  // Runs it, whatever its strides, if it is of this pair.
  template <class To, class From>
  bool try_strided() const {
    if (!is<To, From>()) return false;
    if (!try_tiled_copy<To, From>(stream, loop)) strided_copy(stream, loop, Cast<To, From>());
    return true;
  }

  cudaStream_t stream;
  const StridedLoop<2>& loop;
  ScalarType to, from;
};

// The pairs that people convert in bulk are specialised; each one more costs compile time.
void cast(const Request& request) {
  const bool done =
      request.try_contiguous_between<float, Half, BFloat16, Float8_e4m3fn, Float8_e5m2, double,
                                     bool, uint8_t, int8_t, int16_t, int32_t, int64_t>() ||
      request.try_contiguous_between<Half, BFloat16, Float8_e4m3fn, Float8_e5m2, double, uint8_t,
                                     int8_t>() ||
      request.try_contiguous_between<BFloat16, Float8_e4m3fn, Float8_e5m2, double, uint8_t,
                                     int8_t>() ||
      request.try_contiguous_between<int64_t, int32_t, bool, double>() ||
      request.try_contiguous_between<Complex<float>, Complex<double>>() ||
      request.try_strided<Half, float>() || request.try_strided<float, Half>() ||
      request.try_strided<BFloat16, float>() || request.try_strided<float, BFloat16>() ||
      request.try_strided<float, uint8_t>() || request.try_strided<Half, uint8_t>();
  const AnyCast any(request.to, request.from);
  if (done || try_staged_cast(request.stream, request.loop, any)) return;
  strided_copy(request.stream, request.loop, any);
}

void copy_on_device(const TensorBase& dst, const TensorBase& src) {
  const DeviceGuard guard(dst.device());
  cudaStream_t stream = current_stream(dst.device());
  const StridedLoop<2> loop({&dst, &src});
  if (dst.dtype() == src.dtype()) {
    move_bytes(stream, loop, dst.element_size());
  } else {
    cast({stream, loop, dst.dtype(), src.dtype()});
  }
  check_launch("copy_");
}

}  // namespace
}  // namespace opwright::cuda

namespace opwright::kernels {

// A copy may span two devices, so each step looks up its own device's stream.
const Tensor& copy_cuda(cudaStream_t /*stream*/, const Tensor& self, const Tensor& src,
                        bool non_blocking) {
  if (const TensorBase source = prepare_copy(self, src); source.defined()) {
    transfer(self, source, non_blocking, cuda::copy_on_device);
  }
  return self;
}

}  // namespace opwright::kernels
