// A tensor of known rank as plain data, to index on the CPU or pass to a `__global__` function.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <type_traits>

#include "opwright/core/numeric/host_device.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::detail {

[[noreturn, gnu::cold]] void fail_rank(const TensorBase& tensor, int rank);
[[noreturn, gnu::cold]] void fail_index(int64_t index, int64_t size);

OPWRIGHT_HOST_DEVICE inline void check_index([[maybe_unused]] int64_t index,
                                             [[maybe_unused]] int64_t size) {
#if !defined(NDEBUG) && !defined(OPWRIGHT_UNCHECKED_INDICES)
  if (index >= 0 && index < size) return;
#ifdef __CUDA_ARCH__
  printf("the kernel's index %lld is outside a dimension of size %lld\n",
         static_cast<long long>(index), static_cast<long long>(size));
  __trap();
#else
  fail_index(index, size);
#endif
#endif
}

}  // namespace opwright::detail

namespace opwright::toolkit {

// It does not keep the tensor alive. Indices are checked in a debug build.
template <class T, int Rank, class Index = int64_t>
class Accessor {
  static_assert(Rank > 0, "use data<T>() for a tensor with no dimensions");

 public:
  // No data, and sizes of zero.
  Accessor() = default;

  template <class Given>
  OPWRIGHT_HOST_DEVICE Accessor(T* data, const Given* sizes, const Given* strides) : data_(data) {
    for (int d = 0; d < Rank; ++d) {
      sizes_[d] = static_cast<Index>(sizes[d]);
      strides_[d] = static_cast<Index>(strides[d]);
    }
  }

  OPWRIGHT_HOST_DEVICE T* data() const { return data_; }
  OPWRIGHT_HOST_DEVICE Index size(int d) const { return sizes_[axis(d)]; }
  OPWRIGHT_HOST_DEVICE Index stride(int d) const { return strides_[axis(d)]; }

  template <class... Indices>
    requires(sizeof...(Indices) == Rank && (std::is_integral_v<Indices> && ...))
  OPWRIGHT_HOST_DEVICE T& operator()(Indices... indices) const {
    Index offset = 0;
    int d = 0;
    ((offset += step(d++, static_cast<Index>(indices))), ...);
    return data_[offset];
  }

  // An element at rank 1, and otherwise an accessor of the remaining dimensions.
  OPWRIGHT_HOST_DEVICE decltype(auto) operator[](Index index) const {
    if constexpr (Rank == 1) {
      return data_[step(0, index)];
    } else {
      return Accessor<T, Rank - 1, Index>(data_ + step(0, index), sizes_ + 1, strides_ + 1);
    }
  }

 private:
  OPWRIGHT_HOST_DEVICE static int axis(int d) {
    const int index = d < 0 ? d + Rank : d;
    detail::check_index(index, Rank);
    return index;
  }

  OPWRIGHT_HOST_DEVICE Index step(int d, Index index) const {
    detail::check_index(index, sizes_[d]);
    return index * strides_[d];
  }

  T* data_ = nullptr;
  Index sizes_[Rank] = {};
  Index strides_[Rank] = {};
};

// Raises unless the tensor has this rank, and `data<T>()` can read it.
template <class T, int Rank>
Accessor<T, Rank> accessor(const TensorBase& tensor) {
  if (tensor.dim() != Rank) detail::fail_rank(tensor, Rank);
  return {tensor.data<T>(), tensor.sizes().data(), tensor.strides().data()};
}

// An absent tensor's `data()` is null.
template <class T, int Rank, class Tensor>
Accessor<T, Rank> accessor(const std::optional<Tensor>& tensor) {
  return tensor ? toolkit::accessor<T, Rank>(*tensor) : Accessor<T, Rank>();
}

}  // namespace opwright::toolkit
