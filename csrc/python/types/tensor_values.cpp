// The methods by which a tensor's values become Python's numbers, lists and NumPy arrays.
#include "opwright/python/frameworks/numpy/arrays.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/duplicate.h"
#include "opwright/python/types/elements.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

Ref only_element(PyObject* self, const char* route) {
  const TensorBase& tensor = unwrap(self);
  expose(tensor, route);
  OPWRIGHT_CHECK(tensor.numel() == 1, route, " needs a tensor of one element, not one of shape ",
                 tensor.sizes());
  return from_scalar(Elements(tensor).at({}));
}

Ref item(PyObject* self) { return only_element(self, "item()"); }
Ref as_bool(PyObject* self) { return from_bool(is_true(only_element(self, "bool()"))); }
Ref as_int(PyObject* self) { return own(PyNumber_Long(only_element(self, "int()").get())); }
Ref as_float(PyObject* self) { return own(PyNumber_Float(only_element(self, "float()").get())); }

Ref as_complex(PyObject* self) {
  return call(as_object(&PyComplex_Type), only_element(self, "complex()").get());
}

Ref as_index(PyObject* self) {
  const TensorBase& tensor = unwrap(self);
  if (tensor.numel() != 1 || !(is_integer(tensor.dtype()) || tensor.dtype() == kBool)) {
    fail(ErrorKind::Type, "only a tensor of one integer is an index, not one of shape ",
         tensor.sizes(), " and dtype ", tensor.dtype());
  }
  return own(PyNumber_Long(only_element(self, "__index__()").get()));
}

// Without this, `bytes` would take a tensor of one integer for a count of zeros.
Ref as_bytes(PyObject* self) { return own(PyBytes_FromObject(self)); }

// Going by identity would make `x[0] == 1` and `1 in x` false, whatever the values.
Ref equals(PyObject* self, PyObject* other) {
  const bool is_number = number_kind(other) != NumberKind::None;
  if (!is_number && !is_tensor(other)) return share(Py_NotImplemented);
  if (unwrap(self).numel() != 1 || (!is_number && unwrap(other).numel() != 1)) {
    if (self == other) return from_bool(true);
    fail(ErrorKind::Type, "== compares tensors of one element only: use tolist(), numpy() or `is`");
  }
  const Ref value = is_number ? share(other) : only_element(other, "==");
  return own(PyObject_RichCompare(only_element(self, "==").get(), value.get(), Py_EQ));
}

Ref formatted(PyObject* self, PyObject* specification) {
  const TensorBase& tensor = unwrap(self);
  const bool is_number = tensor.dim() == 0 && !tensor.is_meta() && !tensor.is_sparse();
  if (!is_number && to_text(specification).empty()) return own(PyObject_Str(self));
  return own(PyObject_Format(only_element(self, "format()").get(), specification));
}

Ref nested_list(const Elements& elements, size_t dim, Elements::Position position) {
  if (dim == elements.sizes().size()) return from_scalar(elements.at(position));
  checked(PyErr_CheckSignals());
  const int64_t size = elements.sizes()[dim];
  Ref list = own(PyList_New(size));
  for (int64_t i = 0; i < size; ++i) {
    PyList_SetItem(list.get(), i,
                   nested_list(elements, dim + 1, elements.step(position, dim, i)).release());
  }
  return list;
}

Ref tolist(PyObject* self) {
  expose(unwrap(self), "tolist()");
  return nested_list(Elements(unwrap(self)), 0, {});
}

Ref as_ndarray(const TensorBase& tensor) {
  if (!tensor.is_cpu()) {
    fail(ErrorKind::Type, "NumPy cannot hold a tensor on ", tensor.device(),
         ": move it to the CPU first, or call numpy(force=True)");
  }
  return numpy::share_tensor(tensor);
}

Ref numpy_method(PyObject* self, PyObject* arguments, PyObject* keywords) {
  int force = 0;
  parse_arguments(arguments, keywords, "|$p:numpy", {"force"}, &force);
  expose(unwrap(self), "numpy()");
  return as_ndarray(force != 0 ? moved_to(unwrap(self), kCPU) : unwrap(self));
}

Ref array_method(PyObject* self, PyObject* arguments, PyObject* keywords) {
  PyObject* dtype = Py_None;
  PyObject* copy = Py_None;
  parse_arguments(arguments, keywords, "|OO:__array__", {"dtype", "copy"}, &dtype, &copy);
  expose(unwrap(self), "__array__()");
  const Ref array = as_ndarray(unwrap(self));
  const Ref module = import_module("numpy");
  if (copy == Py_None) return call(attribute(module.get(), "asarray").get(), array.get(), dtype);
  return own(PyObject_Call(attribute(module.get(), "array").get(),
                           own(PyTuple_Pack(2, array.get(), dtype)).get(),
                           own(Py_BuildValue("{sO}", "copy", copy)).get()));
}

PyMethodDef value_methods[] = {
    nullary<item>("item", "item($self, /)\n--\n\nReturn the only element as a Python number."),
    nullary<tolist>("tolist", "tolist($self, /)\n--\n\nReturn the values as nested lists."),
    with_keywords<numpy_method>("numpy",
                                "numpy($self, /, *, force=False)\n--\n\n"
                                "Return a NumPy array over the same memory.\n\n"
                                "With force, a tensor on another device is copied to the CPU."),
    with_keywords<array_method>("__array__", "__array__($self, /, dtype=None, copy=None)\n--\n\n"),
    nullary<as_bool>("__bool__", nullptr),
    nullary<as_int>("__int__", nullptr),
    nullary<as_float>("__float__", nullptr),
    nullary<as_complex>("__complex__", nullptr),
    nullary<as_index>("__index__", nullptr),
    nullary<as_bytes>("__bytes__", nullptr),
    unary<equals>("__eq__", nullptr),
    unary<formatted>("__format__", nullptr),
    {},
};

}  // namespace

void add_value_methods() { add_methods(tensor_type, value_methods); }

}  // namespace opwright::python
