// Calls the shared function from each instruction set's copy.
#include "width.h"

namespace cpukit::kernels::OPWRIGHT_ISA {

int64_t width() { return linked_width(); }

}  // namespace cpukit::kernels::OPWRIGHT_ISA
