// Arrays that are known only through DLPack: JAX, CuPy, another Opwright package, and the rest.
#pragma once

#include "opwright/core/tensor/dlpack_abi.h"
#include "opwright/python/frameworks/arrays.h"

namespace opwright::python {

// The C table of an array type, or null if it has none in a version that we know.
const dlpack::ExchangeTable* exchange_table(PyObject* type);

// The data is ready for our current stream, but CuPy's is left in the order of CuPy's own.
TensorBase borrow_from_producer(PyObject* array, Access access);

// Through the `from_dlpack` of the library that `like` is from; ours if it has none.
Ref share_with_producer(TensorBase tensor, PyObject* like);

}  // namespace opwright::python
