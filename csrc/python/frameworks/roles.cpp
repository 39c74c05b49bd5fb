#include "opwright/python/frameworks/roles.h"

namespace opwright::python {
namespace {

struct KnownClass {
  const char* module;
  const char* name;
  TypeRole role;
  bool exact = false;
};

// The first that matches decides.
constexpr KnownClass kKnownClasses[] = {
    {"numpy.ma", "MaskedArray", TypeRole::MaskedArray},
    {"numpy", "ndarray", TypeRole::NumPyArray},
    {"numpy", "dtype", TypeRole::NumPyDtype},
    {"numpy", "bool_", TypeRole::BoolScalar},
    {"numpy", "timedelta64", TypeRole::Other},  // derives from numpy.integer
    {"numpy", "integer", TypeRole::IntScalar},
    {"numpy", "floating", TypeRole::FloatScalar},
    {"numpy", "complexfloating", TypeRole::ComplexScalar},
    {"numpy.random", "Generator", TypeRole::NumPyGenerator},
    {"torch", "Tensor", TypeRole::TorchTensor, true},
    {"torch.nn", "Parameter", TypeRole::TorchTensor, true},
    {"torch", "Tensor", TypeRole::TorchSubclass},
    {"torch", "Generator", TypeRole::TorchGenerator},
    {"torch", "dtype", TypeRole::Dtype},
    {"torch", "device", TypeRole::Device},
    {"torch", "layout", TypeRole::Layout},
    {"torch", "memory_format", TypeRole::MemoryFormat},
    {"jax", "Array", TypeRole::JaxArray},
    {"cupy", "ndarray", TypeRole::CuPyArray},
};

bool matches(PyTypeObject* type, const KnownClass& known) {
  const Ref module = imported_module(known.module);
  const Ref base = module ? optional_attribute(module.get(), known.name) : Ref();
  if (!base || !PyType_Check(base.get())) return false;
  auto* base_type = reinterpret_cast<PyTypeObject*>(base.get());
  return known.exact ? type == base_type : PyType_IsSubtype(type, base_type) != 0;
}

// Scalars of ml_dtypes derive from numpy.generic directly, so only their names tell their kind.
TypeRole other_scalar_role(std::string_view name) {
  if (name.find("float") != name.npos) return TypeRole::FloatScalar;
  if (name.find("complex") != name.npos) return TypeRole::ComplexScalar;
  return name.find("int") != name.npos ? TypeRole::IntScalar : TypeRole::Other;
}

TypeRole find_role(PyTypeObject* type) {
  for (const KnownClass& known : kKnownClasses) {
    if (matches(type, known)) return known.role;
  }
  const std::string name = str_of(own(PyType_GetName(type)).get());
  // From NumPy 2.6 these have __dlpack__ too.
  if (matches(type, {"numpy", "generic", TypeRole::Other})) return other_scalar_role(name);
  if (optional_attribute(as_object(type), "__dlpack__")) return TypeRole::Producer;
  if (!optional_attribute(as_object(type), kPackageMarker)) return TypeRole::Other;
  for (const KnownClass& known : kKnownClasses) {
    if (known.role >= TypeRole::Dtype && name == known.name) return known.role;
  }
  return TypeRole::Other;
}

// An open-addressed table. It owns its types, so that an address is never taken for a later one's.
class RoleCache {
 public:
  TypeRole lookup(PyTypeObject* type) {
    const Entry& entry = slot(type);
    return entry.type == type ? entry.role : insert(type);
  }

 private:
  static constexpr size_t kSlots = 256;

  struct Entry {
    PyTypeObject* type;
    TypeRole role;
  };

  Entry& slot(PyTypeObject* type) {
    size_t index = (reinterpret_cast<uintptr_t>(type) >> 4) % kSlots;
    while (entries_[index].type != type && entries_[index].type != nullptr) {
      index = (index + 1) % kSlots;
    }
    return entries_[index];
  }

  [[gnu::cold, gnu::noinline]] TypeRole insert(PyTypeObject* type) noexcept {
    TypeRole role = TypeRole::Other;
    try {
      role = find_role(type);
    } catch (...) {
      PyErr_Clear();
      return role;
    }
    if (count_ >= kSlots / 2) clear();
    if (Entry& entry = slot(type); entry.type == nullptr) {
      Py_INCREF(as_object(type));
      entry = {type, role};
      ++count_;
    }
    return role;
  }

  void clear() {
    // Dropping a type can run Python code, which must find the table in order.
    const RoleCache old = std::exchange(*this, {});
    for (const Entry& entry : old.entries_) Py_XDECREF(as_object(entry.type));
  }

  Entry entries_[kSlots] = {};
  size_t count_ = 0;
};

RoleCache role_cache;

}  // namespace

TypeRole role_of_type(PyTypeObject* type) noexcept { return role_cache.lookup(type); }

}  // namespace opwright::python
