#include "opwright/core/tensor/ordinary.h"

namespace opwright::detail {

[[gnu::noinline, gnu::flatten]] uint64_t restride_ordinary(TensorImpl& impl,
                                                           const int64_t* strides) {
  uint64_t reach = 1;
  uint64_t all_bits = 0;
  for (size_t d = 0; d < impl.sizes.size(); ++d) {
    if (impl.sizes[d] != 1 && impl.strides[d] != strides[d]) impl.contiguous = false;
    impl.strides[d] = strides[d];
    const auto stride = static_cast<uint64_t>(strides[d]);
    reach += static_cast<uint64_t>(impl.sizes[d] - 1) * stride;
    all_bits |= stride | reach;
  }
  return all_bits <= INT32_MAX ? reach : 0;
}

}  // namespace opwright::detail
