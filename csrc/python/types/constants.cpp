// The dtype, layout and memory_format objects, and what else may stand for one.
#include "opwright/core/platform/error.h"
#include "opwright/python/frameworks/numpy/arrays.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

struct ConstantObject {
  PyObject base;
  const char* name;
  size_t value;
};

const ConstantObject& constant(PyObject* object) {
  return *reinterpret_cast<ConstantObject*>(object);
}

// "float32" from torch.float32 or mylib.float32.
std::string bare_name(PyObject* object) {
  const std::string text = str_of(object);
  return text.substr(text.rfind('.') + 1);
}

Ref constant_repr(PyObject* self) {
  return from_text(concat(runtime_package, ".", constant(self).name));
}

Py_hash_t constant_hash(PyObject* self) {
  Py_hash_t hash = 0;
  for (const char letter : std::string_view(constant(self).name)) {
    hash = (hash * 31 + letter) % INT32_MAX;
  }
  return hash;
}

// Every package's float32 is the same dtype.
Ref compare_constants(PyObject* self, PyObject* other, int op) {
  if (op != Py_EQ && op != Py_NE) return share(Py_NotImplemented);
  if (Py_TYPE(other) == Py_TYPE(self)) return from_bool((self == other) == (op == Py_EQ));
  if (role_of(other) != role_of(self) || !optional_attribute(other, kPackageMarker)) {
    return share(Py_NotImplemented);
  }
  return from_bool((bare_name(other) == constant(self).name) == (op == Py_EQ));
}

Ref reduce_constant(PyObject* self) {
  return reduce_to("_rebuild_constant", own(Py_BuildValue("(s)", constant(self).name)));
}

PyMethodDef constant_methods[] = {nullary<reduce_constant>("__reduce__", nullptr), {}};

// A type with one instance for each value of an enumeration.
template <class Enum, size_t kCount>
struct Family {
  const char* name;
  PyTypeObject* type = nullptr;
  PyObject* members[kCount] = {};

  void add_to(PyObject* module, const char* doc, PyGetSetDef* properties) {
    PyType_Slot slots[] = {doc_slot(doc),
                           slot(Py_tp_repr, Guarded<constant_repr>::call),
                           slot(Py_tp_hash, constant_hash),
                           slot(Py_tp_richcompare, Guarded<compare_constants>::call),
                           slot(Py_tp_methods, constant_methods),
                           slot(Py_tp_getset, properties),
                           {}};
    type = add_type(module, name, sizeof(ConstantObject), slots, Py_TPFLAGS_DISALLOW_INSTANTIATION);
    for (size_t value = 0; value < kCount; ++value) {
      auto* member = new_instance<ConstantObject>(type);
      member->name = to_string(static_cast<Enum>(value));
      member->value = value;
      members[value] = &member->base;
      checked(PyModule_AddObjectRef(module, member->name, &member->base));
    }
  }

  Ref object(Enum value) const { return share(members[static_cast<size_t>(value)]); }

  PyObject* find(std::string_view wanted) const {
    for (PyObject* member : members) {
      if (wanted == constant(member).name) return member;
    }
    return nullptr;
  }

  // Takes a member, or another framework's of the same name.
  Enum value(PyObject* object) const {
    PyObject* member = Py_TYPE(object) == type ? object : find(bare_name(object));
    if (member == nullptr) fail(ErrorKind::Type, name, " ", str_of(object), " is not supported");
    return static_cast<Enum>(constant(member).value);
  }
};

Family<ScalarType, kScalarTypeCount> dtypes{"dtype"};
Family<Layout, kLayoutCount> layouts{"layout"};
Family<MemoryFormat, kMemoryFormatCount> memory_formats{"memory_format"};

Ref dtype_itemsize(PyObject* self) { return from_int(element_size(dtypes.value(self))); }

template <bool (*predicate)(ScalarType)>
Ref dtype_test(PyObject* self) {
  return from_bool(predicate(dtypes.value(self)));
}

PyGetSetDef dtype_properties[] = {
    property<dtype_itemsize>("itemsize", "The size of one element in bytes."),
    property<dtype_test<is_floating_point>>("is_floating_point", "Whether it is a real float."),
    property<dtype_test<is_complex>>("is_complex", "Whether it is complex."),
    {},
};
PyGetSetDef no_properties[] = {{}};

Ref rebuild_constant(PyObject* /*module*/, PyObject* name) {
  const std::string_view text = to_text(name);
  for (PyObject* member : {dtypes.find(text), layouts.find(text), memory_formats.find(text)}) {
    if (member != nullptr) return share(member);
  }
  fail(ErrorKind::Value, "corrupt pickle: no dtype, layout or memory format is called ", text);
}

PyMethodDef constant_functions[] = {unary<rebuild_constant>("_rebuild_constant", nullptr), {}};

std::optional<ScalarType> dtype_of_builtin(PyObject* type) {
  if (type == as_object(&PyBool_Type)) return kBool;
  if (type == as_object(&PyLong_Type)) return kInt64;
  if (type == as_object(&PyFloat_Type)) return kFloat64;
  if (type == as_object(&PyComplex_Type)) return kComplex128;
  return std::nullopt;
}

std::optional<ScalarType> dtype_named(PyObject* text) noexcept {
  const char* name = PyUnicode_AsUTF8AndSize(text, nullptr);
  if (name != nullptr) return parse_scalar_type(to_text(text));
  PyErr_Clear();
  return std::nullopt;
}

// Such as numpy.float32, or jax.numpy.float32, which is a class with a `dtype`.
bool is_numpy_scalar_type(PyObject* type) {
  if (is_numpy_scalar(role_of_type(reinterpret_cast<PyTypeObject*>(type)))) return true;
  const Ref dtype = optional_attribute(type, "dtype");
  return dtype && role_of(dtype.get()) == TypeRole::NumPyDtype;
}

}  // namespace

void add_constants(PyObject* module) {
  dtypes.add_to(module, "The type of a tensor's elements.", dtype_properties);
  layouts.add_to(module, "How a tensor is stored: strided or sparse.", no_properties);
  memory_formats.add_to(module, "The order of a tensor's dimensions in memory.", no_properties);
#define OPWRIGHT_ROW(alias, enumerator) \
  checked(PyModule_AddObjectRef(module, alias, from_dtype(ScalarType::enumerator).get()));
  OPWRIGHT_DTYPE_ALIASES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
  checked(PyModule_AddFunctions(module, constant_functions));
}

bool is_dtype(PyObject* object) noexcept {
  if (Py_TYPE(object) == dtypes.type) return true;
  const TypeRole role = role_of(object);
  if (role == TypeRole::Dtype || role == TypeRole::NumPyDtype) return true;
  if (PyUnicode_Check(object)) return dtype_named(object).has_value();
  return PyType_Check(object) && (dtype_of_builtin(object) || is_numpy_scalar_type(object));
}

ScalarType to_dtype(PyObject* object) {
  if (Py_TYPE(object) == dtypes.type) return static_cast<ScalarType>(constant(object).value);
  if (role_of(object) == TypeRole::Dtype) {
    // Asking for the name costs more than a small conversion does.
    static PyObject* const seen = PyDict_New();
    if (PyObject* ours = PyDict_GetItem(seen, object)) return dtypes.value(ours);
    const ScalarType dtype = dtypes.value(object);
    checked(PyDict_SetItem(seen, object, from_dtype(dtype).get()));
    return dtype;
  }
  const auto plain = PyUnicode_Check(object) ? dtype_named(object) : dtype_of_builtin(object);
  return plain ? *plain : numpy::to_dtype(object);
}

Ref from_dtype(ScalarType dtype) noexcept { return dtypes.object(dtype); }

bool is_layout(PyObject* object) noexcept { return role_of(object) == TypeRole::Layout; }
Layout to_layout(PyObject* object) { return layouts.value(object); }
Ref from_layout(Layout layout) noexcept { return layouts.object(layout); }

bool is_memory_format(PyObject* object) noexcept {
  return role_of(object) == TypeRole::MemoryFormat;
}
MemoryFormat to_memory_format(PyObject* object) { return memory_formats.value(object); }
Ref from_memory_format(MemoryFormat format) noexcept { return memory_formats.object(format); }

}  // namespace opwright::python
