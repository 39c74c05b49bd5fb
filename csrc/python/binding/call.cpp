// The steps of a call that are the same for every operator.
#include "opwright/python/binding/call.h"

#include <new>

#include "opwright/python/binding/matching.h"
#include "opwright/python/frameworks/jax/redirect.h"
#include "opwright/python/frameworks/torch/api.h"
#include "opwright/python/frameworks/torch/redirect.h"
#include "opwright/python/interpreter/errors.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {
namespace {

// Errors about arrays are worded to follow the argument's name; the others stand alone.
Error about_argument(const Function& function, const Parameter& parameter, const Error& error) {
  const char* joint = parameter.type.holds_arrays() ? "' " : "': ";
  return {error.kind(),
          concat(function.name, "(): argument '", parameter.name, joint, error.what())};
}

}  // namespace

PyObject* Call::run() noexcept {
  try {
    return function_.parse(*this);
  } catch (...) {
    gil_.end();
    return guarded([&] { return recover(); });
  }
}

[[gnu::flatten]] PyObject* invoke(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                                  PyObject* keywords, Function& function, Places place) noexcept {
  const ExtensionLock lock;
  return Call(function, place, place == kMethod ? self : nullptr, arguments, count, keywords).run();
}

// Tries the call another way, or throws again with the argument named where one is at fault.
[[gnu::noinline]] Ref Call::recover() {
  try {
    throw;
  } catch (const FirstTorchTensor&) {
    // Until this, the function's calls have been spared the look at PyTorch's state.
    function_.has_seen_torch = true;
    loading_ = kNotLoading;
    static_assert(std::is_trivially_destructible_v<TensorArguments>);
    new (&tensors_) TensorArguments(arena_, arguments_.receiver() != nullptr);
    return own(run());
  } catch (const NotPlainTorchTensor& error) {
    if (loading_ == kNotLoading) throw;
    const bool is_lazy = dynamic_cast<const LazyTorchTensor*>(&error) != nullptr;
    if (is_direct_ || !(is_lazy ? is_same_through_torch(*overload_, arguments_)
                                : can_hand_to_torch(*overload_))) {
      throw about_argument(function_, overload_->parameters[loading_], error);
    }
    need_ = {TorchNeed::Kind::Dispatch, std::exchange(loading_, kNotLoading)};
    return redirect();
  } catch (const Error& error) {
    if (loading_ == kNotLoading) throw;
    if (Ref traced = offer_to_jax(/*is_unmatched=*/false)) return traced;
    throw about_argument(function_, overload_->parameters[loading_], error);
  } catch (const PythonError&) {
    if (loading_ == kNotLoading) throw;
    if (Ref traced = offer_to_jax(/*is_unmatched=*/false)) return traced;
    throw;
  }
}

// No overload matches after this has returned true, so the parser falls through to `no_match`.
bool Call::sets_aside_for_torch() {
  if (!is_direct_) need_ = torch_need(function_, *overload_, arguments_);
  if (need_.kind == TorchNeed::Kind::None) {
    tensors_.admit_torch();
    return false;
  }
  place_ = 0;
  return true;
}

Ref Call::redirect() {
  try {
    return hand_to_torch(function_, *overload_, arguments_, need_, loading_);
  } catch (const Error& error) {
    const size_t index = std::exchange(loading_, kNotLoading);
    if (index == kNotLoading) throw;
    throw about_argument(function_, overload_->parameters[index], error);
  }
}

Ref Call::offer_to_jax(bool is_unmatched) {
  if (is_direct_) return {};
  const size_t culprit = std::exchange(loading_, kNotLoading);
  Ref traced = jax::redirect(function_, place_, arguments_, is_unmatched);
  loading_ = culprit;
  return traced;
}

void Call::require_no_tracer() const {
  if (is_direct_) return;
  const bool is_in_jax = jax::is_tracing();
  if (!is_in_jax && !torch::is_tracing()) return;
  fail(ErrorKind::Runtime, function_.name,
       "() is random, and the graph that is being traced would repeat one draw: call ",
       is_in_jax ? concat(runtime_package, ".jax.", function_.name)
                 : "it on PyTorch's tensors or through torch.ops",
       ", or draw outside");
}

void Call::start_in_full() {
  arguments_.warn_if_deprecated(*overload_);
  if (tensors_.workload() == Workload::OffCpu) tensors_.enter_framework();
  gil_.begin(overload_->gil, tensors_.workload());
}

void Call::trace(const std::vector<TensorBase>& results) const {
  tracing::report_call(function_, *overload_, arguments_, tensors_.all(), results);
}

PyObject* Call::no_match() {
  if (need_.kind != TorchNeed::Kind::None) return redirect().release();
  if (function_.is_binary_operator && place_ == kMethod) return Py_NewRef(Py_NotImplemented);
  if (Ref traced = offer_to_jax(/*is_unmatched=*/true)) return traced.release();
  overload_ = is_direct_ ? nullptr : match_placeholders(function_, place_, arguments_);
  if (overload_ != nullptr) {
    need_.kind = TorchNeed::Kind::Dispatch;
    return redirect().release();
  }
  PyErr_SetString(PyExc_TypeError, explain_mismatch(function_, place_, arguments_).c_str());
  return nullptr;
}

}  // namespace opwright::python
