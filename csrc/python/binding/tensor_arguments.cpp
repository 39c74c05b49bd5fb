// Borrows other frameworks' arrays for one call, and gives results back in their kind.
#include "opwright/python/binding/tensor_arguments.h"

#include "opwright/core/device/stream.h"
#include "opwright/python/exchange/loans.h"
#include "opwright/python/frameworks/torch/results.h"

namespace opwright::python {
namespace {

struct Borrowed {
  TensorBase tensor;
  ~Borrowed() { end_loan(tensor); }
};

TensorBase borrow_or_copy(PyObject* object, ArrayKind kind, Use use, bool& is_copy) {
  try {
    return borrow_array(object, kind, use == Use::Mutated ? Access::Write : Access::Read);
  } catch (const Error&) {
    if (use != Use::InputOrCopy) throw;
  }
  is_copy = true;
  return borrow_array(object, kind, Access::ReadOrCopy);
}

bool is_model_for_results(Use use) { return use != Use::Data && use != Use::NumPyData; }

}  // namespace

const TensorBase& TensorArguments::add_foreign(PyObject* object, Use use,
                                               std::optional<ScalarType> dtype) {
  const ArrayKind kind = array_kind(object);
  if (kind == ArrayKind::Torch) {
    const TorchNeed need = torch_need(object, !std::exchange(has_torch_, true));
    if (need != TorchNeed::None && !bypass_torch) throw NeedsTorch{need};
  }
  if (kind == ArrayKind::None && use != Use::Data) fail(ErrorKind::Type, "is not an array");
  bool is_copy = false;
  const auto& [tensor] =
      arena_.make<Borrowed>(use == Use::Data ? tensor_from_data(object, dtype)
                                             : borrow_or_copy(object, kind, use, is_copy));
  Entry& entry = record(tensor, object, kind, use);
  entry.stands_for_tensor = !is_copy && is_model_for_results(use);
  has_news_ |= use == Use::Mutated;
  if (kind == ArrayKind::Torch && result_model() == &entry) arena_.make<torch::ResultScope>();
  return tensor;
}

// The argument whose kind the results take, if any does.
const TensorArguments::Entry* TensorArguments::result_model() const {
  const Entry* model = is_method_ ? nullptr : first_;
  while (model != nullptr && !is_model_for_results(model->use)) model = model->next;
  return model;
}

void TensorArguments::enter_framework() {
  const Entry* host = nullptr;
  for (const Entry* each = first_; each != nullptr; each = each->next) {
    // A CPU array has no stream, and its framework may have been built without any device.
    if (each->tensor.is_cpu() && each != result_model()) continue;
    if (each->kind == ArrayKind::Torch) {
      host = each;
      break;
    }
    if (each->kind == ArrayKind::DLPack && host == nullptr) host = each;
  }
  if (host == nullptr) return;
  arena_.make<FrameworkScope>(host->object, host->kind);
  share_our_tensors(hand_over);
  has_news_ = true;
}

// Our own tensors belong to our stream, which is not the one that such a call runs on.
void TensorArguments::share_our_tensors(void (*share)(const TensorBase&, void* stream)) const {
  if (ForeignScope::active() == nullptr) return;
  for (const Entry* each = first_; each != nullptr; each = each->next) {
    if (each->kind == ArrayKind::Torch || !each->tensor.is_cuda()) continue;
    const StreamHandle theirs = current_stream(each->tensor.device());
    const ForeignScope ours(nullptr);
    share(each->tensor, theirs);
  }
}

void TensorArguments::report_to_frameworks() const {
  if (workload_ == Workload::OffCpu) share_our_tensors(take_back);
  for (const Entry* each = first_; each != nullptr; each = each->next) {
    if (each->use == Use::Mutated) mark_mutated(each->object, each->kind);
    if (each->kind == ArrayKind::DLPack && ForeignScope::active() == nullptr) {
      // Its owner cannot see our stream, and may reuse the memory as soon as the call returns.
      Backend& owner = backend(each->tensor.device().type());
      owner.keep_alive(each->tensor, owner.current_stream(each->tensor.device()));
    }
  }
}

Ref TensorArguments::to_new_array(TensorBase result) const {
  if (!result.defined()) return none();
  const Entry* model = result_model();
  // It was made on a framework's stream, and whoever else takes it from us waits only for ours.
  const bool is_for_torch = model != nullptr && model->kind == ArrayKind::Torch;
  if (result.is_cuda() && !is_for_torch && ForeignScope::active() != nullptr) {
    take_back(result, current_stream(result.device()));
  }
  if (model == nullptr || model->kind == ArrayKind::Ours) return wrap(std::move(result));
  return array_like(std::move(result), model->object, model->kind);
}

std::vector<TensorBase> TensorArguments::all() const {
  std::vector<TensorBase> tensors;
  for (const Entry* each = first_; each != nullptr; each = each->next) {
    tensors.push_back(each->tensor);
  }
  return tensors;
}

}  // namespace opwright::python
