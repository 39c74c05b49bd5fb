// The toolkit's accessor under ATen's template parameters. It is always plain data, so the packed
// kind is the same class.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/toolkit/accessor.h"

namespace opwright::aten {

// These only tell types apart: no accessor promises that its pointer is restricted.
template <class T>
struct DefaultPtrTraits {};
template <class T>
struct RestrictPtrTraits {};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
class TensorAccessor : public toolkit::Accessor<T, N, Index> {
  using Base = toolkit::Accessor<T, N, Index>;

 public:
  using Base::Base;
  OPWRIGHT_HOST_DEVICE TensorAccessor(const Base& base) : Base(base) {}

  OPWRIGHT_HOST_DEVICE decltype(auto) operator[](Index index) const {
    if constexpr (N == 1) {
      return Base::operator[](index);
    } else {
      return TensorAccessor<T, N - 1, Traits, Index>(Base::operator[](index));
    }
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
using GenericPackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = TensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = TensorAccessor<T, N, Traits, int64_t>;

}  // namespace opwright::aten
