#include "opwright/python/module/adapters.h"

#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {

Ref import_adapters() {
  Ref adapters(PyImport_ImportModule(concat(runtime_package, "._adapters").c_str()));
  if (adapters) return adapters;
  if (PyErr_ExceptionMatches(PyExc_ModuleNotFoundError) == 0) throw PythonError{};
  PyErr_Clear();
  return {};
}

Function& function_named(std::string_view name) {
  for (Function* function : generated_functions()) {
    if (function->name == name) return *function;
  }
  fail(ErrorKind::Value, "there is no operator named '", name, "'");
}

void connect_adapters(PyObject* extension) {
  // They import the extension, which CPython would list only once this has returned.
  const Ref name = own(PyModule_GetNameObject(extension));
  checked(PyDict_SetItem(PyImport_GetModuleDict(), name.get(), extension));
  if (const Ref adapters = import_adapters()) call_method(adapters.get(), "connect");
}

}  // namespace opwright::python
