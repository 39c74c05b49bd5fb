// JAX's arrays on the CPU, in and out by the two functions of jaxlib that its public ones end in.
//
// The Python around those takes ten times as long as one of JAX's own operators. Each function here
// gives nothing where it does not apply, or where jaxlib lacks the private names, and the caller
// then uses DLPack's protocol.
#pragma once

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::jax {

Ref capsule_from(PyObject* array);

// An array on the device of `like`, over a dense tensor's memory.
Ref array_from(const TensorBase& tensor, PyObject* like);

}  // namespace opwright::python::jax
