// A ported library's tensors, each of which describes a Python object or is a view of one that
// does. Views are made here, without the GIL, and get an object of their own when PyTorch first
// sees them.
#include "opwright/porting/bridge/tensors.h"
#include "opwright/porting/extension/boundary.h"
#include "opwright/porting/extension/native_views.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

struct Loan : DatedLoan {
  Ref object;
  std::atomic<uint64_t> read_in = 0;
  std::atomic<bool> is_viewed = false;
  // C++ holds it, and so does Python, which may assign to its `data`.
  std::atomic<bool> is_shared = false;
  // Its views stay with the storage and the history that it had, which `original` holds.
  std::atomic<bool> is_replaced = false;
  Ref original;
};

Loan* loan_of(const TensorBase& tensor) { return static_cast<Loan*>(dated_loan(tensor)); }
bool is_owner(const TensorBase& tensor) { return tensor.impl()->owner == tensor.impl(); }
bool has_object(const TensorBase& tensor) {
  return tensor.impl()->storage.memory().context != nullptr;
}

TensorBase owner_of(const TensorBase& tensor) {
  ++tensor.impl()->owner->references;
  return TensorBase(tensor.impl()->owner);
}

void attach_object(const TensorBase& tensor, PyObject* object, uint64_t epoch) {
  auto* loan = new Loan{{epoch}, share(object), epoch};
  Memory& memory = tensor.impl()->storage.memory();
  memory.release = release_loan;
  __atomic_store_n(&memory.context, static_cast<DatedLoan*>(loan), __ATOMIC_RELEASE);
}

// Another thread may have been first, while PyTorch had let go of the GIL.
void attach_to_view(const TensorBase& view, const Ref& object, uint64_t epoch) {
  if (!has_object(view)) attach_object(view, object.get(), epoch);
}

void hold_original(Loan& loan) {
  static constinit Name view_as("view_as");
  if (!loan.original) loan.original = view_as.called_on(loan.object.get(), loan.object);
}

// Returns whether anything had changed.
bool read_again(const TensorBase& tensor) {
  Loan& loan = *loan_of(tensor);
  const Placement now = placement_now(loan.object.get(), tensor);
  if (now.matches(tensor)) return false;
  if (!is_owner(tensor)) {
    opwright::detail::release(std::exchange(tensor.impl()->owner, tensor.impl()));
  } else if (loan.original) {
    loan.is_replaced = loan.is_replaced || now.dtype != tensor.dtype() ||
                       now.storage != storage_address(loan.original.get());
  }
  now.apply_to(tensor);
  return true;
}

void bring_up_to_date(const TensorBase& tensor) {
  const uint64_t epoch = layout_epoch;
  if (!is_owner(tensor)) bring_up_to_date(owner_of(tensor));
  if (!has_object(tensor)) {
    const Loan& owners = *loan_of(tensor);
    if (!owners.is_replaced) return;
    attach_to_view(tensor, view_of(owners.original.get(), tensor), 0);
  }
  Loan& loan = *loan_of(tensor);
  if (loan.read_in != epoch) read_again(tensor);
  loan.read_in = epoch;
  loan.trusted_in = loan.is_replaced ? 0 : epoch;  // Views that share it must come here.
}

// Autograd would not follow a view that PyTorch has made while it was not recording.
bool is_recorded(PyObject* base) {
  static constinit Name requires_grad("requires_grad"), is_grad_enabled("is_grad_enabled");
  return !WatchedScope::is_open &&
         (!is_true(requires_grad.of(base)) || is_true(is_grad_enabled.called_on(torch_module())));
}

}  // namespace

void release_loan(const Memory& memory) {
  if (Py_IsInitialized() == 0) return;
  const AcquireGil gil;
  delete static_cast<Loan*>(static_cast<DatedLoan*>(memory.context));
}

void refresh(const TensorBase& tensor) {
  if (has_object(tensor) && loan_of(tensor)->read_in == layout_epoch) return;
  with_python([&] { bring_up_to_date(tensor); });
}

bool begin_native_view(const TensorBase& tensor) {
  if (!tensor.defined()) return true;
  ensure_current(tensor);
  auto& loan = *static_cast<Loan*>(static_cast<DatedLoan*>(tensor.memory().context));
  if (WatchedScope::is_open || tensor.memory().data == nullptr || loan.is_replaced) return false;
  if (!loan.is_viewed) {
    loan.is_viewed = true;
    if (loan.is_shared) with_python([&] { hold_original(loan); });
  }
  return true;
}

void part_from_views(const TensorBase& tensor) {
  with_python([&] {
    const Ref object = to_torch_tensor(tensor, Effect::Writes);
    if (!is_owner(tensor)) {
      attach_to_view(tensor, object, 0);
      const Placement now = placement_now(object.get(), tensor);
      opwright::detail::release(std::exchange(tensor.impl()->owner, tensor.impl()));
      now.apply_to(tensor);
    } else if (Loan* loan = loan_of(tensor); loan != nullptr && loan->is_viewed) {
      hold_original(*loan);
      loan->is_replaced = true;
    }
    ++layout_epoch;
  });
}

void note_shared(const Value& value) noexcept {
  for (const Value& item : value.items) note_shared(item);
  if (!value.tensor.defined() || !is_owner(value.tensor)) return;
  Loan* loan = loan_of(value.tensor);
  if (loan == nullptr || value.tensor.impl()->references == 1) return;
  loan->is_shared = true;
  try {
    if (loan->is_viewed && PyErr_Occurred() == nullptr) hold_original(*loan);
  } catch (const PythonError&) {
    PyErr_WriteUnraisable(loan->object.get());
  }
}

Tensor borrow_torch_tensor(PyObject* object) {
  const uint64_t epoch = layout_epoch;
  TensorBase tensor = Placement(object).tensor();
  attach_object(tensor, object, epoch);
  return tensor;
}

Ref to_torch_tensor(const Tensor& tensor, Effect effect) {
  if (loan_of(tensor) == nullptr) return lend_to_torch(tensor, effect);
  if (!has_object(tensor) || effect == Effect::Writes) ensure_current(tensor);
  const Loan& loan = *loan_of(tensor);
  if (has_object(tensor)) return share(loan.object.get());
  const uint64_t epoch = loan.read_in;
  Ref view = view_of(loan.object.get(), tensor);
  if (!is_recorded(loan.object.get())) return view;
  attach_to_view(tensor, view, epoch);
  return share(loan_of(tensor)->object.get());
}

// Whatever else lies in the same storage is read again when it is next used.
void follow_write(const Tensor& tensor, PyObject* object) {
  if (placement_now(object, tensor).matches(tensor)) return;
  attach_to_view(tensor, share(object), 0);
  ++layout_epoch;
}

}  // namespace opwright::aten::internal

bool opwright::aten::Tensor::is_same(const TensorBase& other) const {
  using namespace internal;
  return TensorBase::is_same(other) ||
         (defined() && other.defined() && has_object(*this) && has_object(other) &&
          loan_of(*this)->object.get() == loan_of(other)->object.get());
}
