// The parts of PyTorch that calls use, looked up once. Its private names stand only in api.cpp.
#pragma once

#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/tensor/dims.h"
#include "opwright/core/tensor/dlpack_abi.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// A function of no arguments that returns a bool or a count. One that PyTorch lacks says no.
class Question {
 public:
  Question() = default;
  explicit Question(Ref function);

  bool operator()() const {
    if (function_ == nullptr) return false;
    const Ref answer =
        own(body_ != nullptr ? body_(self_, nullptr) : PyObject_CallNoArgs(function_));
    return answer.get() != Py_False && is_true(answer);
  }

 private:
  PyObject* function_ = nullptr;
  PyCFunction body_ = nullptr;
  PyObject* self_ = nullptr;
};

// A public property of Tensor, or a method that takes no arguments. Where it is written in C, that
// function is called, at half the cost.
class Member {
 public:
  Member() = default;
  Member(PyObject* type, const char* name);

  Ref of(PyObject* tensor) const {
    if (getter_ != nullptr) return own(getter_->get(tensor, getter_->closure));
    return method_ != nullptr ? own(method_(tensor, nullptr)) : look_up(tensor);
  }
  bool holds(PyObject* tensor) const { return of(tensor).get() == Py_True; }

 private:
  Ref look_up(PyObject* tensor) const;

  const char* name_ = nullptr;
  const PyGetSetDef* getter_ = nullptr;
  PyCFunction method_ = nullptr;
};

// A global variable of one of PyTorch's modules.
struct Global {
  PyObject* globals = nullptr;
  PyObject* name = nullptr;

  // Null where PyTorch lacks it.
  PyObject* get() const {
    return globals != nullptr ? PyDict_GetItemWithError(globals, name) : nullptr;
  }
};

// The references here are never released.
struct Api {
  PyObject* module;
  const dlpack::ExchangeTable* table;  // null in older versions
  Member requires_grad;
  Member dtype;
  Member is_neg;
  Member is_conj;
  Member is_inference;
  Question is_grad_enabled;
  Question is_inference_mode_enabled;
  Question is_jit_tracing;
  Question has_dispatch_mode;
  Question has_function_mode;
  Question is_autocast_enabled;
  Question is_in_transform;  // of torch.func
  Global is_profiling;
  Global dual_level;            // negative outside forward-mode AD
  bool may_hide_watcher;        // this version lacks one of those, so every call must be seen
  PyObject* increment_version;  // takes a tuple; may be null
  // Takes a handle of the stable C interface, in a capsule. May be null.
  PyObject* tensor_from_handle;
};

namespace detail {
inline Api loaded_api{};
[[gnu::cold]] void load_api();
}  // namespace detail

// Call only once a tensor of PyTorch's has been seen.
inline const Api& api() {
  if (detail::loaded_api.module == nullptr) detail::load_api();
  return detail::loaded_api;
}

// Such as `torch.float32`.
PyObject* dtype_object(ScalarType dtype);

Ref empty_strided(IntSpan sizes, IntSpan strides, ScalarType dtype, const char* device);

// Quicker forms of public functions, which no mode or transform sees. Any may be null.
struct CudaApi {
  PyObject* empty_strided;       // (sizes, strides, dtype), on the current device
  PyObject* current_raw_stream;  // (index)
  PyObject* current_device;      // ()
};
const CudaApi& cuda_api();

// Whether one of the active modes records a graph, or works on fake tensors.
[[gnu::cold]] bool has_tracing_mode();

// Whether this thread is in any of PyTorch's tracers. It needs no `api()`, nor PyTorch itself.
bool is_tracing();

// Whether the tensor has no memory by design: it is functionalised, or stands for zeros.
[[gnu::cold]] bool is_bodiless(PyObject* tensor);

}  // namespace opwright::python::torch
