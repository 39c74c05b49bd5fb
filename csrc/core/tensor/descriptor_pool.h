// Allocating a borrowed tensor's descriptor costs as much as the rest of a small call, so those
// that calls have finished with are filled in again. One thread at a time may use a pool.
#pragma once

#include "opwright/core/tensor/ordinary.h"

namespace opwright::detail {

class DescriptorPool {
 public:
  // A tensor whose first element is at `data`, and which releases nothing. It is undefined unless
  // it is ordinary, as ordinary.h has that. Null strides are the row-major ones.
  TensorBase borrow(void* data, IntSpan sizes, const int64_t* strides, ScalarType dtype,
                    Device device) {
    if (count_ == 0) [[unlikely]] {
      add_spare();
    }
    TensorImpl& impl = *spares_[count_ - 1];
    const size_t nbytes = describe_ordinary(impl, sizes, strides, dtype, device);
    if (nbytes == 0) return {};
    --count_;
    impl.storage_offset = 0;
    impl.data_offset = 0;
    impl.storage.memory() = {.data = data, .nbytes = nbytes, .device = device};
    return TensorBase(&impl);
  }

  // May take over a borrowed tensor that has no other holder, and nothing left to release.
  void recycle(TensorBase& tensor) noexcept {
    if (count_ < kMostSpares) spares_[count_++] = tensor.take_impl();
  }

  // There is no destructor, since a static pool is used until the process ends.
  void clear() noexcept {
    while (count_ > 0) delete spares_[--count_];
  }

 private:
  static constexpr uint32_t kMostSpares = 32;

  [[gnu::cold, gnu::noinline]] void add_spare() {
    spares_[0] = new TensorImpl;
    count_ = 1;
  }

  uint32_t count_ = 0;
  TensorImpl* spares_[kMostSpares] = {};
};

}  // namespace opwright::detail
