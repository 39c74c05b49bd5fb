// The Python object that holds one of our tensors.
#pragma once

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

struct TensorObject {
  PyObject base;
  TensorBase tensor;
  PyObject* weak_references;
};

// This extension's Tensor type. It cannot be subclassed, so one comparison identifies an instance.
extern PyTypeObject* tensor_type;

inline bool is_tensor(PyObject* object) noexcept { return Py_TYPE(object) == tensor_type; }

inline const TensorBase& unwrap(PyObject* tensor) noexcept {
  return reinterpret_cast<TensorObject*>(tensor)->tensor;
}

Ref wrap(TensorBase tensor);

// Call before values or memory leave by a route such as "item()", which a trace cannot follow.
void expose(const TensorBase& tensor, const char* route);

}  // namespace opwright::python
