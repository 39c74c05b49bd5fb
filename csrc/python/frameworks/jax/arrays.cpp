#include "opwright/python/frameworks/jax/arrays.h"

#include "opwright/python/exchange/capsule.h"

namespace opwright::python::jax {
namespace {

// Never released.
struct PrivateNames {
  PyObject* to_capsule;
  PyObject* from_capsule;
  PyObject* config;
  PyObject* sharding;
  PyObject* device;  // an attribute that only a sharding on one device has
  PyObject* enable_x64;
};

const PrivateNames* private_names() {
  // Not an initialiser: looking up can release the GIL, and a second thread would then deadlock.
  static PrivateNames names{};
  static bool has_looked = false;
  if (!has_looked) {
    const Ref module = imported_module("jaxlib._jax");
    const auto find = [&](const char* name) {
      return module ? optional_attribute(module.get(), name).release() : nullptr;
    };
    names = {find("buffer_to_dlpack_managed_tensor"),
             find("dlpack_managed_tensor_to_buffer"),
             attribute(import_module("jax").get(), "config").release(),
             own(PyUnicode_InternFromString("sharding")).release(),
             own(PyUnicode_InternFromString("_device")).release(),
             own(PyUnicode_InternFromString("jax_enable_x64")).release()};
    has_looked = true;
  }
  return names.to_capsule != nullptr && names.from_capsule != nullptr ? &names : nullptr;
}

// The public way meets any real fault again, and has the better message.
Ref or_nothing(PyObject* result) {
  if (result != nullptr) return Ref(result);
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw PythonError{};
  PyErr_Clear();
  return {};
}

Ref cpu_of(PyObject* array, const PrivateNames& names) {
  static PyObject* known_cpu = nullptr;
  const Ref sharding = or_nothing(PyObject_GetAttr(array, names.sharding));
  Ref device = sharding ? or_nothing(PyObject_GetAttr(sharding.get(), names.device)) : Ref();
  if (!device || device.get() == known_cpu) return device;
  if (to_text(attribute(device.get(), "platform").get()) != "cpu") return {};
  const Ref previous(std::exchange(known_cpu, share(device.get()).release()));
  return device;
}

}  // namespace

Ref capsule_from(PyObject* array) {
  const PrivateNames* names = private_names();
  if (names == nullptr || !cpu_of(array, *names)) return {};
  return or_nothing(PyObject_CallFunctionObjArgs(names->to_capsule, array, nullptr));
}

Ref array_from(const TensorBase& tensor, PyObject* like) {
  const PrivateNames* names = private_names();
  if (names == nullptr || !tensor.is_cpu() || tensor.is_read_only()) return {};
  const bool is_wide = element_alignment(tensor.dtype()) == 8;
  if (is_wide && own(PyObject_GetAttr(names->config, names->enable_x64)).get() != Py_True)
    return {};
  const Ref device = cpu_of(like, *names);
  if (!device) return {};
  const Ref capsule = legacy_capsule(fit_for_any_consumer(tensor, false, MayCopy::IfNeeded));
  return or_nothing(PyObject_CallFunctionObjArgs(names->from_capsule, capsule.get(), device.get(),
                                                 Py_None, nullptr));
}

}  // namespace opwright::python::jax
