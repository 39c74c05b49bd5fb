// PyTorch's tensors, reached without linking to it.
#pragma once

#include "opwright/python/exchange/owner.h"
#include "opwright/python/frameworks/arrays.h"

namespace opwright::python::torch {

TensorBase borrow(PyObject* tensor, Access access);
void bump_version(PyObject* tensor);

// Whether an exact Tensor or Parameter can be borrowed as it is.
bool is_plain(PyObject* tensor);

bool is_in_forward_mode();
bool has_tangent(PyObject* tensor);
// Whether it requires grad while grad is enabled, or carries a forward-mode tangent.
bool needs_gradient(PyObject* tensor);

namespace detail {
void keep_storage(const TensorBase& tensor);
}  // namespace detail

// Borrowing holds the PyTorch tensor, which is enough for a call. Whatever outlives the call must
// hold the storage, because `tensor.data = ...` swaps that for another.
inline void keep_storage(const TensorBase& tensor) {
  if (tensor.memory().release == release_torch_tensor || tensor.key() > DispatchKey::Meta) {
    detail::keep_storage(tensor);
  }
}

}  // namespace opwright::python::torch
