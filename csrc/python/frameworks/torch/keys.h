// Recognises PyTorch tensors that are neither lazily negated nor conjugated, without asking.
//
// Asking releases the GIL, and costs as much as the rest of a borrow. The answer depends only on a
// tensor's dispatch keys, so it is remembered for each set of them. Nothing is assumed about where
// PyTorch stores that set: it is found by its value, and if it is not found every tensor is asked.
#pragma once

#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

bool has_plain_keys(PyObject* tensor) noexcept;

// Takes an exact Tensor or Parameter that has been found to have neither bit set.
void remember_plain_keys(PyObject* tensor);

}  // namespace opwright::python::torch
