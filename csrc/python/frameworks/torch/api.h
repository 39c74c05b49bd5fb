// The parts of PyTorch that every call uses, looked up once.
#pragma once

#include "opwright/core/tensor/dlpack_abi.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// Getters and methods are called through their C functions, at half the cost. The references here
// are never released.
struct Api {
  PyObject* module;
  const dlpack::ExchangeTable* table;  // null in older versions
  const PyGetSetDef* requires_grad;
  const PyGetSetDef* dtype;
  PyObject* uint8;
  PyObject* int8;
  PyCFunction is_neg;
  PyCFunction is_conj;
  PyObject* is_grad_enabled;
  PyObject* is_jit_tracing;
  PyObject* dispatch_mode_count;
  PyObject* increment_version;
  PyObject* forward_ad;      // that module's globals
  PyObject* dual_level_key;  // the one of them that is negative outside forward-mode AD
};

namespace detail {
inline Api loaded_api{};
[[gnu::cold]] Api load_api();
}  // namespace detail

// Call only once a tensor of PyTorch's has been seen.
inline const Api& api() {
  if (detail::loaded_api.module == nullptr) detail::loaded_api = detail::load_api();
  return detail::loaded_api;
}

}  // namespace opwright::python::torch
