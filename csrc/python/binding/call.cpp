// The steps of a call that are the same for every operator.
#include "opwright/python/binding/call.h"

#include "opwright/python/binding/mismatch.h"
#include "opwright/python/frameworks/torch/redirect.h"
#include "opwright/python/interpreter/errors.h"

namespace opwright::python {
namespace {

// Errors about arrays are worded to follow the argument's name; the others stand alone.
Error about_argument(const Function& function, const Parameter& parameter, const Error& error) {
  const char* joint = parameter.type.sort == ValueType::Sort::Array ? "' " : "': ";
  return {error.kind(),
          concat(function.name, "(): argument '", parameter.name, joint, error.what())};
}

}  // namespace

PyObject* invoke(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords,
                 Function& function, Places place) noexcept {
  const ExtensionLock lock;
  Call call(function, place, place == kMethod ? self : nullptr, arguments, count, keywords);
  try {
    return function.parse(call);
  } catch (...) {
    call.gil_.end();
    return guarded([&] { return call.recover(); });
  }
}

// Redirects the call, or throws again with the argument named where one is at fault.
Ref Call::recover() {
  try {
    throw;
  } catch (const NeedsTorch& cause) {
    function_.went_to_torch = true;
    return hand_to_torch(function_, *overload_, arguments_, loading_, cause.need);
  } catch (const NotPlainTorchTensor& error) {
    if (loading_ == kNotLoading) throw;
    if (!bypass_torch && can_hand_to_torch(function_, *overload_, arguments_)) {
      return hand_to_torch(function_, *overload_, arguments_, loading_, TorchNeed::Dispatch);
    }
    throw about_argument(function_, overload_->parameters[loading_], error);
  } catch (const Error& error) {
    if (loading_ == kNotLoading) throw;
    throw about_argument(function_, overload_->parameters[loading_], error);
  }
}

// Spares a training loop the exception, which costs as much as PyTorch's dispatch. No overload
// matches after this has returned true, so the parser falls through to `no_match`.
bool Call::sets_aside_for_torch() {
  if (bypass_torch) return false;
  bool is_first = true;
  for (size_t i = 0; i < overload_->parameters.size(); ++i) {
    if (arguments_[i] == nullptr || overload_->parameters[i].type.sort != ValueType::Sort::Array ||
        array_kind(arguments_[i]) != ArrayKind::Torch) {
      continue;
    }
    need_ = torch_need(arguments_[i], std::exchange(is_first, false));
    if (need_ == TorchNeed::None) continue;
    loading_ = i;
    place_ = 0;
    return true;
  }
  return function_.went_to_torch = false;
}

void Call::start_in_full() {
  arguments_.warn_if_deprecated(*overload_);
  if (tensors_.workload() == Workload::OffCpu) tensors_.enter_framework();
  gil_.begin(overload_->gil, tensors_.workload());
}

void Call::trace(const std::vector<TensorBase>& results) const {
  tracing::report_call(function_.name, overload_->onnx, tensors_.all(), results);
}

PyObject* Call::no_match() {
  if (need_ != TorchNeed::None) {
    const size_t culprit = std::exchange(loading_, kNotLoading);
    return hand_to_torch(function_, *overload_, arguments_, culprit, need_).release();
  }
  if (function_.is_binary_operator && place_ == kMethod) return Py_NewRef(Py_NotImplemented);
  if (Ref traced = hand_placeholders_to_torch(function_, arguments_)) return traced.release();
  PyErr_SetString(PyExc_TypeError, explain_mismatch(function_, place_, arguments_).c_str());
  return nullptr;
}

}  // namespace opwright::python
