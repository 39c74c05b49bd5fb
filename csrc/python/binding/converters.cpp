// The converters' less common cases, and lists.
#include "opwright/python/binding/converters.h"

#include "opwright/python/module/module.h"

namespace opwright::python {
namespace detail {

bool is_integer(PyObject* object) noexcept {
  if (const NumberKind kind = number_kind(object); kind != NumberKind::None) {
    return kind == NumberKind::Int;
  }
  if (PyIndex_Check(object) == 0) return false;
  // Every array has __index__, so only trying tells whether this one holds an integer. Any other
  // failure is left for `load` to raise.
  if (const Ref index{PyNumber_Index(object)}) return true;
  const bool is_wrong_type = PyErr_ExceptionMatches(PyExc_TypeError) != 0;
  PyErr_Clear();
  return !is_wrong_type;
}

int64_t load_int(PyObject* object) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow != 0) fail(ErrorKind::Overflow, "the integer does not fit in int64");
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  return value;
}

double load_unusual_float(PyObject* object) {
  const double value = PyFloat_AsDouble(object);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  return value;
}

bool is_sequence(PyObject* object) noexcept {
  return PyTuple_CheckExact(object) || PyList_Check(object) || PyTuple_Check(object);
}

Ref items_of(PyObject* sequence) {
  if (PyTuple_CheckExact(sequence) || PyTuple_Check(sequence)) return share(sequence);
  return own(PyList_AsTuple(sequence));
}

bool accepts_each(PyObject* object, bool (*accepts)(PyObject*)) {
  if (!is_sequence(object)) return false;
  const Ref items = items_of(object);
  for (Py_ssize_t i = 0; i < Py_SIZE(items.get()); ++i) {
    if (!accepts(PyTuple_GetItem(items.get(), i))) return false;
  }
  return true;
}

}  // namespace detail

namespace {

const ModuleHook find_small_ints([](PyObject* /*module*/) {
  using detail::SmallInts;
  // The references are kept, so that no other object can ever have one of these addresses.
  const auto address = [](int i) {
    return reinterpret_cast<uintptr_t>(from_int(SmallInts::kLowest + i).release());
  };
  const uintptr_t first = address(0);
  for (int i = 1; i < SmallInts::kCount; ++i) {
    if (address(i) != first + (i * SmallInts::kSpacing)) return;
  }
  detail::small_ints = {first, SmallInts::kCount * SmallInts::kSpacing};
});

}  // namespace
}  // namespace opwright::python
