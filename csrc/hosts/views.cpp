#include "opwright/hosts/views.h"

namespace opwright::hosts {

TensorBase borrow(const OpwrightTensor& view) {
  return dlpack::from_view(std::bit_cast<dlpack::View>(view), {});
}

}  // namespace opwright::hosts
