#include "opwright/python/exchange/loans.h"

#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/ordinary.h"
#include "opwright/python/exchange/owner.h"

namespace opwright::python {
namespace {

using opwright::detail::TensorImpl;

// Descriptions that hold no memory.
constexpr size_t kMostSpares = 32;
TensorImpl* spares[kMostSpares];
size_t spare_count = 0;

[[gnu::cold, gnu::noinline]] TensorBase borrow_with_checks(Loan loan) {
  Memory memory = owned_by(loan.owner, loan.release);
  memory.data = loan.data;
  memory.device = loan.device;
  memory.read_only = loan.read_only;
  return borrow_tensor(memory, loan.sizes, loan.strides, loan.dtype);
}

}  // namespace

TensorBase begin_loan(const Loan& loan) {
  if (spare_count == 0) [[unlikely]] {
    spares[0] = new TensorImpl;
    spare_count = 1;
  }
  TensorImpl& impl = *spares[spare_count - 1];
  const size_t nbytes = opwright::detail::describe_ordinary(impl, loan.sizes, loan.strides.data(),
                                                            loan.dtype, loan.device);
  if (nbytes == 0) return borrow_with_checks(loan);
  --spare_count;
  impl.storage_offset = 0;
  impl.data = static_cast<char*>(loan.data);
  impl.storage.memory() = {.data = loan.data,
                           .nbytes = nbytes,
                           .device = loan.device,
                           .release = loan.release,
                           .context = share(loan.owner).release(),
                           .read_only = loan.read_only};
  return TensorBase(&impl);
}

void end_loan(TensorBase& tensor) noexcept {
  TensorImpl& impl = *tensor.impl();
  Memory& memory = impl.storage.memory();
  const bool is_loan = memory.release == release_owner || memory.release == release_torch_tensor;
  if (!is_loan || impl.references.load(std::memory_order_acquire) != 1) return;
  // Dropped last, since that can run Python code, which may borrow in its turn.
  const Ref owner(static_cast<PyObject*>(memory.context));
  memory.release = nullptr;
  if (spare_count < kMostSpares) spares[spare_count++] = tensor.take_impl();
}

}  // namespace opwright::python
