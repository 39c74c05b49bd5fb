// Calls the operators from C++, with no Python in the process.

#include <cstdio>

#include "ops/ramp.h"
#include "ops/total.h"

int main() {
  const existing::Tensor x = existing::ramp(4);
  std::printf("%g %g\n", existing::total(x), x.total(1));
  try {
    existing::total(opwright::toolkit::empty({2, 2}, opwright::kFloat32));
  } catch (const opwright::Error& error) {
    std::puts(error.what());
  }
}
