// Calls the shared function from ordinary code, and through the active instruction set.
#include "width.h"

#include <vector>

#include "ops/register_widths.h"

namespace cpukit::kernels {

std::vector<int64_t> register_widths() {
  return {linked_width(), OPWRIGHT_FOR_ACTIVE_ISA(width)()};
}

}  // namespace cpukit::kernels
