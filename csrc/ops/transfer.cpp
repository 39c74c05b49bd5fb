#include "opwright/ops/transfer.h"

#include "opwright/core/backend.h"
#include "opwright/core/host_copy.h"
#include "opwright/ops/cpu/copy.h"

namespace opwright::kernels {

void transfer(const TensorBase& dst, const TensorBase& src, bool non_blocking) {
  // Fetching the destination keeps whatever lies between its elements.
  const TensorBase staged = to_host(dst);
  cpu::copy(staged, to_host(src));
  if (dst.is_cpu()) return;
  backend(dst.device().type()).copy(spanned_elements(dst), spanned_elements(staged), non_blocking);
}

}  // namespace opwright::kernels
