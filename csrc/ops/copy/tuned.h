// The copy's inner loops again, vectorised for each instruction set. They take longer to compile
// than all the rest of the runtime, so only the reference operators have them.
#pragma once

#include "opwright/core/copy/kernels.h"

namespace opwright::cpu {

OPWRIGHT_DECLARE_PER_ISA(Kernels kernels())

inline const Kernels& tuned_kernels() {
  static const Kernels active = OPWRIGHT_FOR_ACTIVE_ISA(kernels)();
  return active;
}

}  // namespace opwright::cpu
