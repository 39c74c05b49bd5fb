// Chooses the kernel for a copy or a fill within one device.
#include "opwright/cuda/copy/on_device.h"

#include "opwright/core/copy/transfer.h"
#include "opwright/core/device_guard.h"
#include "opwright/cuda/copy/any_cast.cuh"
#include "opwright/cuda/copy/fill.cuh"
#include "opwright/cuda/copy/tiled_copy.cuh"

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

void fill_on_device(const TensorBase& dst, const void* element) {
  const int64_t size = dst.element_size();
  alignas(kWidestAccess) Pattern pattern;
  for (int64_t i = 0; i < kWidestAccess; i += size) std::memcpy(&pattern[i], element, size);

  const DeviceGuard guard(dst.device());
  cudaStream_t stream = current_stream(dst.device());
  const StridedLoop<1> loop({&dst});
  (is_one_run(loop, {size}) ? fill_run : fill)(stream, loop, pattern, size);
  check_launch("fill_");
}

void general_copy(const TensorBase& dst, const TensorBase& src) {
  copy_on_device(dst, src, nullptr);
}

[[maybe_unused]] const bool registered =
    (opwright::detail::device_kernels(kCUDA) = {general_copy, fill_on_device}, true);

}  // namespace

void copy_on_device(const TensorBase& dst, const TensorBase& src, SpecialCast special) {
  const DeviceGuard guard(dst.device());
  cudaStream_t stream = current_stream(dst.device());
  const StridedLoop<2> loop({&dst, &src});
  if (dst.dtype() == src.dtype()) {
    move_bytes(stream, loop, dst.element_size());
  } else if (special == nullptr || !special(stream, loop, dst.dtype(), src.dtype())) {
    const AnyCast any(dst.dtype(), src.dtype());
    if (!try_staged_cast(stream, loop, any)) strided_copy(stream, loop, any);
  }
  check_launch("copy_");
}

}  // namespace opwright::cuda
