#include "opwright/hosts/views.h"

#include "opwright/core/tensor/ordinary.h"

namespace opwright::hosts {
namespace {

// A `thread_local` with a destructor costs a second look-up on every use, so this one is trivial.
thread_local TensorBase* threads_spares = nullptr;

[[gnu::cold, gnu::noinline]] void renew(TensorBase& spare) {
  spare = TensorBase(new detail::TensorImpl);
}

}  // namespace

[[gnu::noinline]] TensorBase borrow(const OpwrightTensor& view) {
  return dlpack::from_view(std::bit_cast<dlpack::View>(view), {});
}

Borrower::Borrower() : next_(threads_spares) {
  if (next_ == nullptr) [[unlikely]] {
    thread_local struct Spares {
      ~Spares() { threads_spares = nullptr; }
      TensorBase tensors[kSpares];
    } spares;
    next_ = threads_spares = spares.tensors;
  }
}

[[gnu::flatten]] TensorBase Borrower::operator()(const OpwrightTensor& view) {
  if (left_ == 0 || view.data == nullptr || (view.shape == nullptr && view.ndim != 0))
    return borrow(view);
  --left_;
  TensorBase& spare = *next_++;
  // An enclosing call may be using it, or a kernel may have kept it.
  if (!spare.defined() || spare.impl()->references.load(std::memory_order_acquire) != 1)
    renew(spare);
  detail::TensorImpl& impl = *spare.impl();
  const ScalarType dtype = from_table(view.dtype);
  const Device device = view.device.type == dlpack::kCpu ? kCPU : from_table(view.device);
  const size_t nbytes = detail::describe_ordinary(
      impl, {view.shape, static_cast<size_t>(view.ndim)}, view.strides, dtype, device);
  impl.data = static_cast<char*>(view.data) + view.byte_offset;
  const bool is_misaligned = reinterpret_cast<uintptr_t>(impl.data) & (element_size(dtype) - 1);
  const bool is_pinned = device.is_cpu() && view.device.type != dlpack::kCpu;
  if (nbytes == 0 || is_misaligned || is_pinned) return borrow(view);
  Memory& memory = impl.storage.memory();
  memory.data = impl.data;
  memory.nbytes = nbytes;
  memory.device = device;
  impl.references.store(2, std::memory_order_relaxed);
  return TensorBase(&impl);
}

}  // namespace opwright::hosts
