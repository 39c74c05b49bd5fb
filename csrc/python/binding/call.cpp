// The steps of a call that are the same for every operator.
#include "opwright/python/binding/call.h"

#include "opwright/python/binding/mismatch.h"
#include "opwright/python/binding/redirect.h"
#include "opwright/python/errors.h"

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

void Call::start_in_full() {
  arguments_.warn_if_deprecated(*overload_);
  if (tensors_.workload() == Workload::OffCpu) tensors_.enter_framework();
  gil_.begin(overload_->gil, tensors_.workload());
}

void Call::trace(const std::vector<TensorBase>& results) const {
  tracing::report_call(function_.name, overload_->onnx, tensors_.all(), results);
}

PyObject* Call::no_match() {
  if (function_.is_binary_operator && place_ == kMethod) return Py_NewRef(Py_NotImplemented);
  if (Ref traced = hand_placeholders_to_torch(function_, arguments_)) return traced.release();
  PyErr_SetString(PyExc_TypeError, explain_mismatch(function_, place_, arguments_).c_str());
  return nullptr;
}

}  // namespace opwright::python
