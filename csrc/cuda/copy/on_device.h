// A copy within one CUDA device.
#pragma once

#include "opwright/core/loops/strided_loop.h"
#include "opwright/cuda/launch.h"

namespace opwright::cuda {

// Launches a kernel that was compiled for this pair of dtypes, or returns false.
using SpecialCast = bool (*)(cudaStream_t stream, const StridedLoop<2>& loop, ScalarType to,
                             ScalarType from);

// As `DeviceCopy`. Casts that `special` does not take share one general kernel.
void copy_on_device(const TensorBase& dst, const TensorBase& src, SpecialCast special);

}  // namespace opwright::cuda
