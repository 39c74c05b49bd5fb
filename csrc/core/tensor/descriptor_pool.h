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
    TensorImpl& impl = count_ != 0 ? *spares_[--count_] : make_spare();
    const size_t nbytes = describe_ordinary(impl, sizes, strides, dtype, device);
    if (nbytes == 0) [[unlikely]] {
      spares_[count_++] = &impl;
      return {};
    }
    impl.data_offset = 0;
    impl.storage_offset = 0;
    Memory& memory = impl.storage.memory();
    memory.data = data;
    memory.nbytes = nbytes;
    memory.device = device;
    memory.pinned = false;
    return TensorBase(&impl);
  }

  // Takes over a borrowed tensor that has no other holder, and nothing left to release.
  void recycle(TensorImpl* impl) noexcept {
    if (count_ == kMostSpares) return destroy(impl);
    spares_[count_++] = impl;
  }

  // There is no destructor, since a static pool is used until the process ends.
  void clear() noexcept {
    while (count_ > 0) delete spares_[--count_];
  }

 private:
  static constexpr size_t kMostSpares = 32;

  [[gnu::cold, gnu::noinline]] static TensorImpl& make_spare() { return *new TensorImpl; }

  size_t count_ = 0;
  TensorImpl* spares_[kMostSpares] = {};
};

}  // namespace opwright::detail
