#include "opwright/python/types/definition.h"

#include "opwright/python/frameworks/roles.h"

namespace opwright::python {

const char* runtime_package = nullptr;
PyObject* extension_module = nullptr;

PyTypeObject* add_type(PyObject* module, const char* name, size_t size, PyType_Slot* slots,
                       unsigned long flags) {
  const std::string full_name = concat(runtime_package, ".", name);
  PyType_Spec spec{full_name.c_str(), static_cast<int>(size), 0,
                   static_cast<unsigned>(Py_TPFLAGS_DEFAULT | flags), slots};
  Ref type = own(PyType_FromSpec(&spec));
  checked(PyObject_SetAttrString(type.get(), kPackageMarker, Py_True));
  checked(PyModule_AddObjectRef(module, name, type.get()));
  return reinterpret_cast<PyTypeObject*>(type.release());
}

void add_methods(PyTypeObject* type, PyMethodDef* methods) {
  for (PyMethodDef* method = methods; method->ml_name != nullptr; ++method) {
    const Ref descriptor = own(PyDescr_NewMethod(type, method));
    checked(PyObject_SetAttrString(as_object(type), method->ml_name, descriptor.get()));
  }
}

Ref reduce_to(const char* function, const Ref& arguments) {
  return own(PyTuple_Pack(2, attribute(extension_module, function).get(), arguments.get()));
}

}  // namespace opwright::python
