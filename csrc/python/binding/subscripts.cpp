// Reads what stands between the brackets of an indexing expression.
#include "opwright/python/binding/converters.h"

namespace opwright::python {
namespace {

Subscript load_slice(PyObject* slice) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  checked(PySlice_Unpack(slice, &start, &stop, &step));
  Subscript subscript{.kind = Subscript::Kind::Slice, .step = step};
  // An absent end comes back as the furthest position in its direction.
  if (start != (step > 0 ? 0 : PY_SSIZE_T_MAX)) subscript.start = start;
  if (stop != (step > 0 ? PY_SSIZE_T_MAX : PY_SSIZE_T_MIN)) subscript.stop = stop;
  return subscript;
}

Subscript load_integer(PyObject* integer) {
  const Py_ssize_t value = PyNumber_AsSsize_t(integer, PyExc_IndexError);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  return {.kind = Subscript::Kind::Integer, .integer = value};
}

Subscript load_subscript(PyObject* item, TensorArguments& tensors) {
  if (item == Py_None) return {.kind = Subscript::Kind::NewAxis};
  if (item == Py_Ellipsis) return {.kind = Subscript::Kind::Ellipsis};
  if (PySlice_Check(item)) return load_slice(item);
  const NumberKind number = number_kind(item);
  if (number == NumberKind::Int) return load_integer(item);
  const bool is_list = detail::is_sequence(item) || PyRange_Check(item);
  if (!is_list && number != NumberKind::Bool && array_kind(item) == ArrayKind::None) {
    fail(ErrorKind::Index, "must hold integers, slices, None, ..., or arrays or lists of integers ",
         "or bools, not ", type_name(item));
  }
  return {.kind = Subscript::Kind::Tensor, .tensor = tensors.add(item, Use::Data, std::nullopt)};
}

}  // namespace

Subscripts::Value Subscripts::load(PyObject* object, Context context) {
  const bool is_tuple = PyTuple_Check(object);
  const auto subscripts = context.arena.make_array<Subscript>(is_tuple ? Py_SIZE(object) : 1);
  for (size_t i = 0; i < subscripts.size(); ++i) {
    PyObject* item = is_tuple ? PyTuple_GetItem(object, static_cast<Py_ssize_t>(i)) : object;
    subscripts[i] = load_subscript(item, context.tensors);
  }
  return subscripts;
}

}  // namespace opwright::python
