// Recognises PyTorch tensors that are neither lazily negated nor conjugated, without asking.
//
// Asking releases the GIL, and costs as much as the rest of a borrow. The answer depends only on a
// tensor's dispatch keys, so it is remembered for each set of them. The set is found by its value,
// and only in the versions of PyTorch that we test. In any other, every tensor is asked.
#pragma once

#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

bool has_plain_keys(PyObject* tensor) noexcept;

// Whether it has those keys, and autograd has never kept anything for it. False says nothing.
bool is_new_to_autograd(PyObject* tensor) noexcept;

// Takes an exact Tensor or Parameter that has been found to have neither bit set.
void remember_plain_keys(PyObject* tensor);

}  // namespace opwright::python::torch
