// One call from Python, as a generated parser drives it:
//
//   if (call.matches<Array, Int>(overloads[0])) {
//     const auto& x = call.get<Array>(0);
//     const auto times = call.get<Int>(1, 1);
//     call.start();
//     return call.finish(count(x, times));
//   }
//   return call.no_match();
//
// Between `start` and `finish` the GIL may be released. Errors leave as C++ exceptions.
#pragma once

#include <initializer_list>

#include "opwright/core/call/outline.h"
#include "opwright/python/binding/arguments.h"
#include "opwright/python/binding/converters.h"
#include "opwright/python/binding/results.h"
#include "opwright/python/frameworks/torch/needs.h"
#include "opwright/python/module/tracing.h"

namespace opwright::python {

class Call {
 public:
  Call(Function& function, Places place, PyObject* receiver, PyObject* const* values,
       Py_ssize_t count, PyObject* keywords) noexcept
      : function_(function),
        place_(place),
        arguments_(receiver, values, count, keywords),
        tensors_(arena_, receiver != nullptr) {}

  // Before `run`: the arguments are for the parameters of this overload, in order.
  void reserve_for(const Overload& overload) noexcept { arguments_.reserve_for(overload); }
  // Before `run`: PyTorch has seen the call already, so it is not handed over, and takes the
  // results.
  void keep_from_torch() {
    is_direct_ = true;
    tensors_.admit_torch();
    tensors_.return_to_torch();
  }
  // Before `run`: the call is only checked, and its results are described to `receiver`.
  void only_infer(opwright::detail::OutlineReceiver* receiver) noexcept { receiver_ = receiver; }
  // Parses and makes the call. The result is null if a Python error is set.
  PyObject* run() noexcept;

  // Whether the arguments fit, and each converter takes its own. It has no side effect.
  template <class... Converters>
  bool matches(Overload& overload) {
    if ((overload.places & place_) == 0 || !arguments_.fit(overload)) return false;
    overload_ = &overload;
    [[maybe_unused]] size_t index = 0;
    return (takes<Converters>(arguments_[index++]) && ...) &&
           !(function_.has_seen_torch && sets_aside_for_torch());
  }

  // The argument for a parameter that is required, or whose default is None.
  template <class Converter, class... Hints>
  decltype(auto) get(size_t index, Hints... hints) {
    loading_ = index;
    return Converter::load(arguments_[index], Context{arena_, tensors_}, hints...);
  }

  template <class Converter>
  typename Converter::Value get_or(size_t index, typename Converter::Value fallback) {
    return arguments_[index] != nullptr ? get<Converter>(index) : fallback;
  }

  // A list default, valid until the call ends.
  template <class Element>
  std::span<const typename Element::Value> list(
      std::initializer_list<typename Element::Value> values) {
    const auto copy = arena_.make_array<typename Element::Value>(values.size());
    for (size_t i = 0; i < copy.size(); ++i) copy[i] = values.begin()[i];
    return copy;
  }

  // Where a gufunc may put views of its arguments. It is null if anyone is recording the call.
  Arena* arena_for_views() noexcept {
    return is_direct_ || place_ == kMethod || tracing::active() ? nullptr : &arena_;
  }

  // Null for a call that is to be made. Otherwise the parser infers it, and never starts it.
  opwright::detail::OutlineReceiver* outline_receiver() noexcept {
    loading_ = kNotLoading;
    return receiver_;
  }

  // For a random operator. A tracer that has not seen the call would take its draw for a constant.
  void require_no_tracer() const;

  void start() {
    loading_ = kNotLoading;
    if (arguments_.may_be_deprecated(*overload_) ||
        !GilRelease::starts_short(overload_->gil, tensors_.workload())) {
      start_in_full();
    } else {
      gil_.watch_allocations();
    }
  }

  PyObject* finish() {
    stop();
    if (tracing::active()) trace({});
    return none().release();
  }
  template <class Result>
  [[gnu::noinline]] PyObject* finish(Result&& result) {
    stop();
    if (tracing::active()) trace(tensors_in(result));
    return to_python(std::forward<Result>(result), tensors_, overload_->named_result).release();
  }

  // Raises a TypeError about the nearest overload, unless the call is for PyTorch.
  [[gnu::cold]] PyObject* no_match();

 private:
  static constexpr size_t kNotLoading = kMaxParameters;

  template <class Converter>
  static bool takes(PyObject* argument) {
    return argument == nullptr || Converter::accepts(argument);
  }

  bool sets_aside_for_torch();
  Ref redirect();
  [[gnu::cold]] Ref offer_to_jax(bool is_unmatched);
  void start_in_full();
  void stop() {
    gil_.end();
    tensors_.after_kernel();
  }
  [[gnu::cold]] void trace(const std::vector<TensorBase>& results) const;
  [[gnu::cold]] Ref recover();

  Function& function_;
  Places place_;
  Overload* overload_ = nullptr;
  size_t loading_ = kNotLoading;
  TorchNeed need_;
  bool is_direct_ = false;
  opwright::detail::OutlineReceiver* receiver_ = nullptr;
  GilRelease gil_;
  Arguments arguments_;
  Arena arena_;
  TensorArguments tensors_;
};

}  // namespace opwright::python
