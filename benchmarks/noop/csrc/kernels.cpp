// Kernels that do nothing.
#include "ops/arrays.h"
#include "ops/numbers.h"

namespace noop::kernels {

void numbers(int64_t /*a*/, int64_t /*b*/, double /*scale*/) {}
void arrays(const Tensor& /*a*/, const Tensor& /*b*/, const Tensor& /*c*/) {}

}  // namespace noop::kernels
