#include "opwright/toolkit/tuned/tuned.h"

namespace opwright::cpu {

const Kernels& tuned_kernels() {
  static const Kernels active = OPWRIGHT_FOR_ACTIVE_ISA(kernels)();
  return active;
}

}  // namespace opwright::cpu
