// The moves that every project has. Copies for other instruction sets would slow its first build.
#define OPWRIGHT_ISA portable
#include "opwright/core/copy/move.h"
#undef OPWRIGHT_ISA

namespace opwright::cpu {

constinit const Kernels kMoves{[](ScalarType, ScalarType) { return Cast{}; }, portable::move,
                               portable::stream};

}  // namespace opwright::cpu
