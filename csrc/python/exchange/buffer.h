// Python's buffer protocol for Tensor.
#pragma once

#include <Python.h>

namespace opwright::python {

int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept;
void release_buffer(PyObject* self, Py_buffer* view) noexcept;

}  // namespace opwright::python
