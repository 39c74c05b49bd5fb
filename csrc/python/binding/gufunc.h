// The entry of a function with `gufunc: true`. A call that its parser or contract refuses is
// offered to python/adapters/gufunc, so one that they take costs no more than without the key.
#pragma once

#include "opwright/python/binding/function.h"

namespace opwright::python {

// Python's error is set, and stands unless the adapter can make something of the call.
[[gnu::cold]] PyObject* retry_as_gufunc(PyObject* const* arguments, Py_ssize_t count,
                                        PyObject* keywords, const Function& function,
                                        Places place) noexcept;

template <Function& function, Places place>
PyObject* gufunc_entry(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                       PyObject* keywords) {
  PyObject* result = invoke(self, arguments, count, keywords, function, place);
  if (result != nullptr || place == kMethod) return result;
  return retry_as_gufunc(arguments, count, keywords, function, place);
}

}  // namespace opwright::python
