// Kernels that need the project's own library and its own definition of STEP.

#include "helper.h"
#include "ops/ramp.h"
#include "ops/total.h"

#ifndef STEP
#define STEP 1
#endif

namespace existing::kernels {

Tensor ramp(int64_t n) {
  Tensor result = empty({n}, kFloat32);
  for (int64_t i = 0; i < n; ++i) result.data<float>()[i] = static_cast<float>(i * STEP);
  return result;
}

float stepped(float x) { return x + STEP; }

double total_cpu(const Tensor& self, double start) {
  return start + sum(self.data<float>(), self.numel());
}

}  // namespace existing::kernels
