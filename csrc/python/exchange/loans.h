// Tensors over memory that a Python object keeps alive. Everything here needs the GIL.
#pragma once

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// What a tensor is made from. The data must be aligned.
struct Loan {
  PyObject* owner;
  void (*release)(const Memory&);  // one of those in owner.h
  void* data;
  Device device;
  ScalarType dtype;
  bool read_only;
  IntSpan sizes;
  IntSpan strides;
};

TensorBase begin_loan(const Loan& loan);

// Takes a tensor of any origin that is about to be destroyed. If it came from `begin_loan` and
// nothing else refers to it, its owner is let go, it is left undefined, and this is true.
bool end_loan(TensorBase& tensor) noexcept;

}  // namespace opwright::python
