// Fills an extension module with the names that every package shares.
#pragma once

#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// Adds Tensor, device, the dtypes, layouts and memory formats, from_dlpack and the thread and cache
// controls to `module`. The types say that they belong to `package`.
//
// `methods` is the package's static table of Tensor methods, ended by a null name. One named like
// `__getitem__` acts as that operator, and one named like a method of the runtime replaces it.
void add_runtime(PyObject* module, const char* package, PyMethodDef* methods);

}  // namespace opwright::python
