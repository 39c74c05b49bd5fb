#include "opwright/core/tensor/factory.h"

#include "opwright/core/backend.h"
#include "opwright/core/call/context.h"
#include "opwright/core/call/long_work.h"
#include "opwright/core/tensor/ordinary.h"
#include "opwright/core/tensor/tensor_parts.h"

namespace opwright {
namespace {

constexpr size_t kLongWorkBytes = 128 << 10;

// A tensor with its geometry checked and filled in, that has no memory yet.
struct Described {
  TensorBase tensor;
  Extent extent;
};

[[gnu::cold, gnu::noinline]] Extent describe_with_checks(detail::TensorImpl& impl, IntSpan sizes,
                                                         IntSpan strides, ScalarType dtype,
                                                         Device device) {
  if (is_quantized(dtype)) {
    fail(ErrorKind::Type, "a tensor of ", dtype, " needs a scale and zero point: quantize one");
  }
  impl.numel = checked_numel(sizes);
  impl.device = device;
  impl.dtype = dtype;
  impl.key = compute_dispatch_key(dtype, kStrided, device.type());
  impl.contiguous = is_contiguous(sizes, strides, MemoryFormat::Contiguous);
  impl.sizes.assign(sizes);
  impl.strides.assign(strides);
  // Counts of elements are turned into bytes everywhere, even a stride that is never stepped along.
  const auto fits = [&](int64_t count) {
    return !__builtin_mul_overflow(count, element_size(dtype), &count) && count != INT64_MIN;
  };
  bool all_fit = fits(impl.numel);
  for (const int64_t stride : strides) all_fit &= fits(stride);
  OPWRIGHT_CHECK(all_fit, "shape ", sizes, " with strides ", strides,
                 " is too large: its size in bytes overflows int64");
  return impl.numel == 0 ? Extent{0, 0} : byte_extent(sizes, strides, element_size(dtype));
}

Described describe(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) {
  OPWRIGHT_CHECK(sizes.size() == strides.size(), "shape ", sizes, " and strides ", strides,
                 " differ in length");
  TensorBase tensor(new detail::TensorImpl);
  detail::TensorImpl& impl = *tensor.impl();
  const size_t nbytes = is_quantized(dtype)
                            ? 0
                            : detail::describe_ordinary(impl, sizes, strides.data(), dtype, device);
  const Extent extent = nbytes != 0 ? Extent{0, static_cast<int64_t>(nbytes)}
                                    : describe_with_checks(impl, sizes, strides, dtype, device);
  return {std::move(tensor), extent};
}

void check_aligned(const TensorBase& tensor, const void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  OPWRIGHT_CHECK((address & (element_alignment(tensor.dtype()) - 1)) == 0 || tensor.numel() == 0,
                 "the data is not aligned for ", tensor.dtype());
}

template <class Allocate>
TensorBase with_new_memory(Described described, const Allocate& allocate) {
  TensorBase tensor = std::move(described.tensor);
  for (const int64_t stride : tensor.strides()) {
    OPWRIGHT_CHECK(stride >= 0, "negative stride ", stride, " in ", tensor.strides());
  }
  detail::TensorImpl& impl = *tensor.impl();
  const auto nbytes = static_cast<size_t>(described.extent.end);
  if (nbytes >= kLongWorkBytes || !tensor.is_cpu()) detail::announce_long_work();
  impl.storage = allocate(tensor, nbytes);
  const Memory& memory = impl.storage.memory();
  if (memory.is_lent) *static_cast<TensorBase*>(memory.context) = tensor;
  if (const auto hook = detail::new_memory_hook.load(std::memory_order_relaxed)) hook(tensor);
  return tensor;
}

Storage allocate_for(const TensorBase& layout, size_t nbytes) {
  if (const auto callers = detail::AllocatorScope::active()) {
    if (std::optional<Storage> storage = callers(layout, nbytes)) return std::move(*storage);
  }
  return backend(layout.device().type()).allocate(layout.device(), nbytes);
}

}  // namespace

TensorBase allocate_tensor(IntSpan sizes, ScalarType dtype, Device device, MemoryFormat format) {
  return allocate_strided(sizes, dense_strides(sizes, format), dtype, device);
}

TensorBase allocate_strided(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) {
  return with_new_memory(describe(sizes, strides, dtype, resolve_device(device)), allocate_for);
}

TensorBase allocate_pinned(IntSpan sizes, IntSpan strides, ScalarType dtype, DeviceType peer) {
  return with_new_memory(describe(sizes, strides, dtype, kCPU),
                         [&](const TensorBase& /*layout*/, size_t nbytes) {
                           return backend(peer).allocate_pinned(nbytes);
                         });
}

TensorBase borrow_tensor(const Memory& memory, IntSpan sizes, IntSpan strides, ScalarType dtype) {
  try {
    auto [tensor, extent] = describe(sizes, strides, dtype, memory.device);
    detail::TensorImpl& impl = *tensor.impl();
    check_aligned(tensor, memory.data);
    // Negative strides reach below the first element.
    impl.data_offset = -extent.begin;
    if (extent.begin < 0) impl.storage_offset = -extent.begin / tensor.element_size();
    impl.storage.adopt(memory, static_cast<char*>(memory.data) + extent.begin,
                       extent.end - extent.begin);
    return std::move(tensor);
  } catch (...) {
    const Storage released(memory);
    throw;
  }
}

TensorBase make_view(const TensorBase& base, IntSpan sizes, IntSpan strides, int64_t storage_offset,
                     std::optional<ScalarType> dtype) {
  if (base.is_sparse()) fail(ErrorKind::NotImplemented, "a sparse tensor has no strides to view");
  if (base.is_quantized() && !dtype) {
    if (base.quantizer().per_channel()) {
      fail(ErrorKind::NotImplemented, "a tensor quantized per channel cannot be viewed");
    }
    const ScalarType integers = underlying_type(base.dtype());
    return make_quantized(make_view(base, sizes, strides, storage_offset, integers), base.dtype(),
                          base.quantizer());
  }

  auto [view, extent] = describe(sizes, strides, dtype.value_or(base.dtype()), base.device());
  const Memory& memory = base.memory();
  const auto capacity = static_cast<int64_t>(memory.nbytes);
  int64_t start = 0;
  const bool inside = !__builtin_mul_overflow(storage_offset, view.element_size(), &start) &&
                      start >= -extent.begin &&
                      (view.numel() == 0 || start <= capacity - extent.end);
  OPWRIGHT_CHECK(inside, "a view of shape ", sizes, ", strides ", strides, " and offset ",
                 storage_offset, " lies outside its storage of ", capacity / view.element_size(),
                 " elements");

  detail::TensorImpl& impl = *view.impl();
  impl.storage_offset = storage_offset;
  // An empty view may start past the end, where no pointer can be formed.
  if (memory.data != nullptr && start <= capacity) impl.data_offset = start;
  impl.owner = base.impl()->owner;
  impl.owner->references.fetch_add(1, std::memory_order_relaxed);
  check_aligned(view, view.data_ptr());
  return std::move(view);
}

TensorBase broadcast_view(const TensorBase& tensor, IntSpan sizes) {
  if (tensor.sizes() == sizes) return tensor;
  return make_view(tensor, sizes, broadcast_strides(tensor.sizes(), tensor.strides(), sizes),
                   tensor.storage_offset());
}

TensorBase placeholder_storage(Device device) {
  return borrow_tensor({.device = device}, {INT64_MAX}, {1}, kUInt8);
}

}  // namespace opwright
