// Integer arithmetic that the CPU's loops and the GPU's launches share.
#pragma once

#include <cstdint>

#include "opwright/core/numeric/host_device.h"

namespace opwright::detail {

// For `a >= 0` and `b > 0`.
OPWRIGHT_HOST_DEVICE constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace opwright::detail
