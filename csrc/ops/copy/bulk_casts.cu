// `copy_` on CUDA, with kernels of their own for the pairs of dtypes that people convert in bulk.
#include "ops/copy_.h"
#include "opwright/cuda/copy/linear_copy.cuh"
#include "opwright/cuda/copy/on_device.h"
#include "opwright/cuda/copy/tiled_copy.cuh"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tuned/tuned.h"

namespace opwright::cuda {
namespace {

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

// Each pair more costs compile time.
bool bulk_cast(cudaStream_t stream, const StridedLoop<2>& loop, ScalarType to, ScalarType from) {
  const Request request{stream, loop, to, from};
  return request.try_contiguous_between<float, Half, BFloat16, Float8_e4m3fn, Float8_e5m2, double,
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
}

void tuned_copy(const TensorBase& dst, const TensorBase& src) {
  copy_on_device(dst, src, bulk_cast);
}

}  // namespace
}  // namespace opwright::cuda

namespace opwright::kernels {

// A copy may span two devices, so each step looks up its own device's stream.
const Tensor& copy_cuda(cudaStream_t /*stream*/, const Tensor& self, const Tensor& src,
                        bool non_blocking) {
  detail::copy_with(self, src, non_blocking, cpu::tuned_kernels(), cuda::tuned_copy);
  return self;
}

}  // namespace opwright::kernels
