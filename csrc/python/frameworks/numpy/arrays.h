// NumPy's arrays and dtypes, with those that ml_dtypes adds.
#pragma once

#include "opwright/python/frameworks/arrays.h"

namespace opwright::python::numpy {

TensorBase borrow(PyObject* array, Access access);

// An array over the memory of a tensor on the CPU.
Ref share_tensor(TensorBase tensor);

// Takes whatever numpy.dtype() takes.
ScalarType to_dtype(PyObject* dtype);

// The dtype of a NumPy scalar, if we have it.
std::optional<ScalarType> dtype_of_scalar(PyObject* scalar);

}  // namespace opwright::python::numpy
