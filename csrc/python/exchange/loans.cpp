#include "opwright/python/exchange/loans.h"

#include "opwright/core/tensor/factory.h"
#include "opwright/python/exchange/owner.h"

namespace opwright::python {
namespace {

using opwright::detail::TensorImpl;

// Descriptions that hold no memory.
constexpr size_t kSpareCount = 16;
TensorImpl* spares[kSpareCount] = {};
size_t next_to_evict = 0;

bool describes(const TensorImpl& impl, const Loan& loan) {
  return impl.dtype == loan.dtype && IntSpan(impl.sizes) == loan.sizes &&
         IntSpan(impl.strides) == loan.strides && impl.device == loan.device;
}

void fill(Memory& memory, const Loan& loan) {
  memory.release = loan.release;
  memory.context = share(loan.owner).release();
  memory.read_only = loan.read_only;
}

void keep_spare(TensorImpl* impl) {
  for (TensorImpl*& spare : spares) {
    if (spare != nullptr) continue;
    spare = impl;
    return;
  }
  opwright::detail::destroy(std::exchange(spares[next_to_evict++ % kSpareCount], impl));
}

}  // namespace

TensorBase begin_loan(const Loan& loan) {
  for (TensorImpl*& spare : spares) {
    if (spare == nullptr || !describes(*spare, loan)) continue;
    Memory& memory = spare->storage.memory();
    fill(memory, loan);
    spare->data = static_cast<char*>(loan.data);
    memory.data = spare->data - spare->storage_offset * element_size(loan.dtype);
    return TensorBase(std::exchange(spare, nullptr));
  }
  Memory memory{.data = loan.data, .device = loan.device};
  fill(memory, loan);
  return borrow_tensor(memory, loan.sizes, loan.strides, loan.dtype);
}

void end_loan(TensorBase& tensor) noexcept {
  TensorImpl* impl = tensor.impl();
  Memory& memory = impl->storage.memory();
  const bool is_loan = memory.release == release_owner || memory.release == release_torch_tensor;
  if (!is_loan || impl->references.load(std::memory_order_acquire) != 1) return;
  // Dropped last, since that can run Python code, which may borrow in its turn.
  const Ref owner(static_cast<PyObject*>(memory.context));
  memory.release = nullptr;
  keep_spare(tensor.take_impl());
}

}  // namespace opwright::python
