// Shorthands for `to` with a dtype, and the two casts that autocast makes.
#include "ops/_autocast_to_full_precision.h"
#include "ops/_autocast_to_reduced_precision.h"
#include "ops/bfloat16.h"
#include "ops/bool.h"
#include "ops/byte.h"
#include "ops/char.h"
#include "ops/double.h"
#include "ops/float.h"
#include "ops/half.h"
#include "ops/int.h"
#include "ops/long.h"
#include "ops/short.h"
#include "ops/type.h"

namespace opwright::kernels {
namespace {

using Format = std::optional<MemoryFormat>;

Tensor cast(const Tensor& self, ScalarType dtype, Format format) {
  return self.to(dtype, false, false, format);
}

bool autocast_applies(const Tensor& self, bool cuda_enabled, bool cpu_enabled) {
  return (self.is_cuda() && cuda_enabled) || (self.is_cpu() && cpu_enabled);
}

}  // namespace

Tensor bool_(const Tensor& self, Format format) { return cast(self, kBool, format); }
Tensor byte(const Tensor& self, Format format) { return cast(self, kUInt8, format); }
Tensor char_(const Tensor& self, Format format) { return cast(self, kInt8, format); }
Tensor short_(const Tensor& self, Format format) { return cast(self, kInt16, format); }
Tensor int_(const Tensor& self, Format format) { return cast(self, kInt32, format); }
Tensor long_(const Tensor& self, Format format) { return cast(self, kInt64, format); }
Tensor half(const Tensor& self, Format format) { return cast(self, kFloat16, format); }
Tensor bfloat16(const Tensor& self, Format format) { return cast(self, kBFloat16, format); }
Tensor float_(const Tensor& self, Format format) { return cast(self, kFloat32, format); }
Tensor double_(const Tensor& self, Format format) { return cast(self, kFloat64, format); }

Tensor type(const Tensor& self, ScalarType dtype, bool non_blocking, Format format) {
  return self.to(dtype, non_blocking, false, format);
}

Tensor _autocast_to_reduced_precision(const Tensor& self, bool cuda_enabled, bool cpu_enabled,
                                      ScalarType cuda_dtype, ScalarType cpu_dtype) {
  if (self.dtype() != kFloat32 || !autocast_applies(self, cuda_enabled, cpu_enabled)) return self;
  return self.to(self.is_cuda() ? cuda_dtype : cpu_dtype);
}

Tensor _autocast_to_full_precision(const Tensor& self, bool cuda_enabled, bool cpu_enabled) {
  const bool reduced = self.dtype() == kFloat16 || self.dtype() == kBFloat16;
  return reduced && autocast_applies(self, cuda_enabled, cpu_enabled) ? self.to(kFloat32) : self;
}

}  // namespace opwright::kernels
