// Scalar functions as people first write them: among other kernels, and seldom marked for the GPU.
#include "ops/clipped.h"
#include "ops/clipping_limit.h"
#include "scalar_functions.h"

#define SCALE 2

namespace {
constexpr int kLimit = 1'0;
enum Side { kBelow = -1, kAbove = 1 };
}  // namespace

int& registrations() {
  static int count = 0;
  return count;
}

namespace kernel_lab::kernels {
namespace bounds {
OPWRIGHT_HOST_DEVICE double of(Side side) { return side * kLimit; }
}  // namespace bounds

int64_t clipping_limit(const Tensor& x) {
  OPWRIGHT_CHECK(x.numel() > 0, "a brace in a message: }");
  return kLimit;
}

template <typename Number>
OPWRIGHT_HOST_DEVICE Number clipped(Number x) {
  return std::fmin(std::fmax(SCALE * x, bounds::of(kBelow)), bounds::of(kAbove));
}

struct Bits {
  int count;
};
int operator/(Bits bits, int by) { return bits.count / by; }

float width(float) { return static_cast<float>(Bits{32} / 8); }
double width(double) { return Bits{64} / 8; }

}  // namespace kernel_lab::kernels

namespace kernel_lab {
auto damped(auto x, auto by) { return kernels::softsign(x) * by; }
}  // namespace kernel_lab
