// Making strided tensors: over new memory, over someone else's, or over another tensor's.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// Uninitialised memory from the device's backend. A device with no index is the current one.
TensorBase allocate_tensor(IntSpan sizes, ScalarType dtype, Device device = kCPU,
                           MemoryFormat format = MemoryFormat::Contiguous);
TensorBase allocate_strided(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device);

// Uninitialised host memory that devices of type `peer` can copy to and from in the background.
TensorBase allocate_pinned(IntSpan sizes, IntSpan strides, ScalarType dtype, DeviceType peer);

// A tensor whose first element is at `memory.data`; `memory.nbytes` is worked out here. The data
// must be aligned. `memory.release` is called exactly once, even if this throws.
TensorBase borrow_tensor(const Memory& memory, IntSpan sizes, IntSpan strides, ScalarType dtype);

// Another tensor over `base`'s memory, which it must stay inside. The offset counts elements of the
// new dtype from the start of that memory. With no `dtype`, a per-tensor quantizer is kept.
TensorBase make_view(const TensorBase& base, IntSpan sizes, IntSpan strides, int64_t storage_offset,
                     std::optional<ScalarType> dtype = std::nullopt);

// `tensor` repeated to fill `sizes`, without a copy.
TensorBase broadcast_view(const TensorBase& tensor, IntSpan sizes);

// A storage with no memory and room for anything. Its views stand for the arguments of a call that
// is only inferred, and only views of the same one can overlap.
TensorBase placeholder_storage(Device device);
inline bool is_placeholder(const TensorBase& tensor) { return tensor.memory().nbytes == INT64_MAX; }

namespace detail {
// Called with each tensor over new memory, so that tests can tell where a kernel has written.
inline std::atomic<void (*)(const TensorBase&)> new_memory_hook = nullptr;
}  // namespace detail

}  // namespace opwright
