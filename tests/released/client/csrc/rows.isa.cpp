#include "opwright/core/numeric/convert_row.h"

namespace client::OPWRIGHT_ISA {

void narrow_row(opwright::Half* to, const float* from, int64_t count) {
  opwright::OPWRIGHT_ISA::convert_row(to, from, count);
}

}  // namespace client::OPWRIGHT_ISA
