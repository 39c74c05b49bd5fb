// Values as Python objects and back.
#include "opwright/porting/bridge/python.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

using Kind = Value::Kind;

template <class Enum>
Ref torch_constant(const Value& value) {
  return attribute(torch_module(), to_string(static_cast<Enum>(value.number.toInt())));
}

template <class Enum, size_t kCount>
std::optional<Value> find_constant(PyObject* object) {
  for (size_t i = 0; i < kCount; ++i) {
    Value each(static_cast<Enum>(i));
    if (torch_constant<Enum>(each).get() == object) return each;
  }
  return std::nullopt;
}

Ref dtype_constant(opwright::ScalarType type) {
  PyObject* object = dtype_object(type);
  TORCH_CHECK_TYPE(object != nullptr, "this PyTorch has no dtype ", to_string(type));
  return share(object);
}

Ref number_object(const Scalar& number) {
  if (number.isBoolean()) return from_bool(number.real() != 0);
  if (number.isComplex()) return own(PyComplex_FromDoubles(number.real(), number.imag()));
  if (number.isFloatingPoint()) return own(PyFloat_FromDouble(number.real()));
  if (number.kind() == Scalar::Kind::Int) return from_int(number.toLong());
  return own(PyLong_FromUnsignedLongLong(number.to<uint64_t>()));
}

Ref sequence_of(const std::vector<Value>& items, Effect effect, PyObject* (*make)(Py_ssize_t),
                int (*set)(PyObject*, Py_ssize_t, PyObject*)) {
  Ref sequence = own(make(std::ssize(items)));
  for (Py_ssize_t i = 0; i < std::ssize(items); ++i) {
    set(sequence.get(), i, to_python(items[i], effect).release());
  }
  return sequence;
}

std::optional<Value> list_value(PyObject* sequence) {
  const Ref tuple = own(PySequence_Tuple(sequence));
  Value list(Kind::List, {});
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple.get()); ++i) {
    std::optional<Value> item = from_python(PyTuple_GetItem(tuple.get(), i));
    if (!item) return std::nullopt;
    list.items.push_back(std::move(*item));
  }
  return list;
}

bool is_instance(PyObject* object, const char* torch_type) {
  return checked(PyObject_IsInstance(object, attribute(torch_module(), torch_type).get())) != 0;
}

std::optional<Value> rarer_value(PyObject* object) {
  if (const auto type = dtype_of(object)) return Value(to_aten(*type));
  if (is_instance(object, "device")) return Value(Device(str_of(object)));
  if (is_instance(object, "layout")) return find_constant<Layout, kLayoutCount>(object);
  if (is_instance(object, "memory_format")) {
    return find_constant<MemoryFormat, kMemoryFormatCount>(object);
  }
  if (is_instance(object, "Generator")) {
    return Value(Generator{{share(object).release(), release_object}});
  }
  if (is_instance(object, "SymBool")) return Value(is_true(share(object)));
  if (PyIndex_Check(object) != 0) return Value(to_int64(object));
  if (PyObject_HasAttrString(object, "__float__") == 0) return std::nullopt;
  return Value(PyFloat_AsDouble(own(PyNumber_Float(object)).get()));
}

}  // namespace

PyObject* torch_module() {
  static PyObject* module = nullptr;
  if (module == nullptr) module = import_module("torch").release();
  return module;
}

PyObject* dtype_object(opwright::ScalarType type) {
  static PyObject* objects[kScalarTypeCount];
  PyObject*& object = objects[static_cast<size_t>(type)];
  if (object == nullptr) object = optional_attribute(torch_module(), to_string(type)).release();
  return object;
}

std::optional<opwright::ScalarType> dtype_of(PyObject* object) {
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    const auto type = static_cast<opwright::ScalarType>(i);
    if (dtype_object(type) == object) return type;
  }
  return std::nullopt;
}

void release_object(void* object) {
  if (Py_IsInitialized() == 0) return;
  const AcquireGil gil;
  Py_DECREF(static_cast<PyObject*>(object));
}

Ref to_python(const Value& value, Effect effect) {
  switch (value.kind) {
    case Kind::None:
      return none();
    case Kind::Number:
      return number_object(value.number);
    case Kind::Text:
      return from_text(value.text);
    case Kind::Tensor:
      return to_torch_tensor(value.tensor, effect);
    case Kind::Generator:
      return value.generator.defined() ? share(static_cast<PyObject*>(value.generator.object.get()))
                                       : none();
    case Kind::Dtype:
      return dtype_constant(from_aten(value.as<ScalarType>()));
    case Kind::Layout:
      return torch_constant<Layout>(value);
    case Kind::MemoryFormat:
      return torch_constant<MemoryFormat>(value);
    case Kind::Device:
      return call(attribute(torch_module(), "device").get(), from_text(value.text).get());
    case Kind::List:
      return sequence_of(value.items, effect, PyList_New, PyList_SetItem);
    case Kind::Tuple:
      return sequence_of(value.items, effect, PyTuple_New, PyTuple_SetItem);
    case Kind::Slice:
      return own(PySlice_New(to_python(value.items[0]).get(), to_python(value.items[1]).get(),
                             to_python(value.items[2]).get()));
    case Kind::Ellipsis:
      break;
  }
  return share(Py_Ellipsis);
}

std::optional<Value> from_python(PyObject* object) {
  if (object == Py_None) return Value();
  if (PyBool_Check(object)) return Value(object == Py_True);
  if (PyLong_Check(object)) return Value(to_int64(object));
  if (is_torch_tensor(object)) return Value(borrow_torch_tensor(object));
  if (PyFloat_Check(object)) return Value(PyFloat_AsDouble(object));
  if (PyUnicode_Check(object)) return Value(to_text(object));
  if (PyList_Check(object) || PyTuple_Check(object)) return list_value(object);
  if (!PyComplex_Check(object)) return rarer_value(object);
  return Value(
      Scalar(Scalar::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object))));
}

}  // namespace opwright::aten::internal
