#include "opwright/python/binding/gufunc.h"

#include <algorithm>

#include "opwright/python/interpreter/errors.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {

PyObject* retry_as_gufunc(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords,
                          const Function& function, Places place) noexcept {
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) return nullptr;
  return guarded([&] {
    PendingError refusal;
    const Ref positional = own(PyList_New(0));
    for (PyObject* each : std::span(arguments, count))
      checked(PyList_Append(positional.get(), each));
    const Ref named = own(PyDict_New());
    for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_Size(keywords); ++i) {
      checked(PyDict_SetItem(named.get(), PyTuple_GetItem(keywords, i), arguments[count + i]));
    }
    const Binding& binding = *std::ranges::find(function.bindings, place, &Binding::place);
    const std::string path =
        binding.submodule != nullptr ? concat(binding.submodule, '.', binding.name) : binding.name;
    const Ref calls = import_module(concat(runtime_package, "._adapters.gufunc.calls").c_str());
    Ref result = own(PyObject_CallMethod(calls.get(), "retry", "ssOO", function.name, path.c_str(),
                                         positional.get(), named.get()));
    if (result.get() != Py_NotImplemented) return result;
    refusal.restore();
    throw PythonError{};
  });
}

}  // namespace opwright::python
