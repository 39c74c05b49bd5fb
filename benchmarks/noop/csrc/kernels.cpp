// Kernels that do nothing.
#include "ops/arrays.h"
#include "ops/numbers.h"
#include "ops/product.h"
#include "ops/resized.h"
#include "ops/unary.h"

namespace noop::kernels {

void numbers(int64_t /*a*/, int64_t /*b*/, double /*scale*/) {}
void arrays(const Tensor& /*a*/, const Tensor& /*b*/, const Tensor& /*c*/) {}
void unary(const Tensor& /*x*/, const Tensor& /*result*/) {}
void resized(std::span<const Tensor> /*parts*/, int64_t /*count*/, std::string_view /*mode*/,
             const Tensor& /*result*/) {}
void product(const Tensor& /*x*/, const Tensor& /*weight*/, double /*eps*/,
             const Tensor& /*result*/) {}

}  // namespace noop::kernels
