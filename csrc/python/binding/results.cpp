// Plain and named tuples of results.
#include "opwright/python/binding/results.h"

namespace opwright::python {

Ref make_tuple(std::span<Ref> items, const NamedResult* named) {
  Ref tuple = own(PyTuple_New(static_cast<Py_ssize_t>(items.size())));
  for (size_t i = 0; i < items.size(); ++i) {
    PyTuple_SetItem(tuple.get(), static_cast<Py_ssize_t>(i), items[i].release());
  }
  if (named == nullptr) return tuple;
  // `tuple.__new__(type, items)`, which skips the named tuple's constructor, written in Python.
  const auto tuple_new = reinterpret_cast<newfunc>(PyType_GetSlot(&PyTuple_Type, Py_tp_new));
  const Ref arguments = own(PyTuple_Pack(1, tuple.get()));
  return own(tuple_new(reinterpret_cast<PyTypeObject*>(named->type), arguments.get(), nullptr));
}

}  // namespace opwright::python
