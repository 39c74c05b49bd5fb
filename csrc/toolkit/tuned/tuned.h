// The copy's inner loops again, vectorised for each instruction set. They take longer to compile
// than all the rest of the runtime, so only a project whose kernels cast has them.
#pragma once

#include "opwright/core/copy/kernels.h"

namespace opwright::cpu {

OPWRIGHT_DECLARE_PER_ISA(Kernels kernels())

// Null in a project that does not have them.
[[gnu::weak, gnu::visibility("hidden")]] const Kernels& tuned_kernels();

}  // namespace opwright::cpu
