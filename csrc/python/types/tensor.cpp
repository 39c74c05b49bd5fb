// The Tensor type: its life cycle, and what it says about its shape, dtype and device.
#include <Python.h>
#include <structmember.h>

#include <new>

#include "opwright/core/stream.h"
#include "opwright/python/exchange/buffer.h"
#include "opwright/python/frameworks/torch/tensors.h"
#include "opwright/python/module/tracing.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/repr.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

void destroy_tensor(PyObject* self) {
  const ExtensionLock lock;
  auto* object = reinterpret_cast<TensorObject*>(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->tensor.~TensorBase();
  PyTypeObject* type = Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(as_object(type));
}

template <int64_t (TensorBase::*getter)() const>
Ref count(PyObject* self) {
  return from_int((unwrap(self).*getter)());
}

template <bool (TensorBase::*getter)() const>
Ref flag(PyObject* self) {
  return from_bool((unwrap(self).*getter)());
}

template <bool (*predicate)(ScalarType)>
Ref dtype_flag(PyObject* self) {
  return from_bool(predicate(unwrap(self).dtype()));
}

// An export must not freeze a size that varies.
PyObject* measured(PyObject* self, int64_t axis = -1) {
  if (tracing::active()) tracing::report_size(unwrap(self), axis);
  return self;
}

Ref shape_of(PyObject* self) { return tuple_of(unwrap(measured(self)).sizes()); }
Ref numel_of(PyObject* self) { return from_int(unwrap(measured(self)).numel()); }
Ref dtype_of(PyObject* self) { return from_dtype(unwrap(self).dtype()); }
Ref device_of(PyObject* self) { return from_device(unwrap(self).device()); }
Ref layout_of(PyObject* self) { return from_layout(unwrap(self).layout()); }
Ref repr_of(PyObject* self) { return from_text(tensor_repr(unwrap(self))); }

const TensorBase& strided(PyObject* self, const char* method) {
  if (unwrap(self).is_sparse()) fail(ErrorKind::Runtime, "a sparse tensor has no ", method);
  return unwrap(self);
}

Ref bytes_in(PyObject* self) {
  return from_int(strided(measured(self), "nbytes: ask its parts").nbytes());
}

// Any size may bear on a stride.
Ref all_or_one(PyObject* self, bool are_strides, const char* format, PyObject* arguments,
               PyObject* keywords) {
  const IntSpan values = are_strides ? strided(self, "strides").strides() : unwrap(self).sizes();
  PyObject* dim = Py_None;
  parse_arguments(arguments, keywords, format, {"dim"}, &dim);
  if (dim == Py_None || are_strides) measured(self);
  if (dim == Py_None) return tuple_of(values);
  if (number_kind(dim) != NumberKind::Int) {
    fail(ErrorKind::Type, "dim must be an int, not ", type_name(dim));
  }
  if (values.empty()) fail(ErrorKind::Index, "a tensor of shape () has no dimensions");
  const int64_t axis = wrap_dim(to_int64(dim), std::ssize(values));
  measured(self, axis);
  return from_int(values[axis]);
}

Ref size_of(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return all_or_one(self, /*are_strides=*/false, "|O:size", arguments, keywords);
}

Ref stride_of(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return all_or_one(self, /*are_strides=*/true, "|O:stride", arguments, keywords);
}

Ref contiguity_of(PyObject* self, PyObject* arguments, PyObject* keywords) {
  PyObject* format = Py_None;
  parse_arguments(arguments, keywords, "|O:is_contiguous", {"memory_format"}, &format);
  if (format == Py_None) return from_bool(unwrap(self).is_contiguous());
  if (!is_memory_format(format)) {
    fail(ErrorKind::Type, "is_contiguous() takes a memory_format, not ", type_name(format));
  }
  return from_bool(unwrap(self).has_strides_of(to_memory_format(format)));
}

Ref address_of(PyObject* self) {
  expose(unwrap(self), "data_ptr()");
  return own(PyLong_FromVoidPtr(strided(self, "data pointer").data_ptr()));
}

Ref length_of(PyObject* self) {
  if (unwrap(self).dim() == 0) fail(ErrorKind::Type, "a tensor of shape () has no len()");
  return from_int(unwrap(measured(self, 0)).size(0));
}

// Python's own fallback would take the IndexError of a scalar for an empty sequence.
Ref iterate(PyObject* self) {
  if (unwrap(self).dim() == 0) fail(ErrorKind::Type, "a tensor of shape () cannot be iterated");
  if (PySequence_Check(self) == 0) {
    fail(ErrorKind::Type, type_name(self), " has no __getitem__ to iterate with: use tolist()");
  }
  return own(PySeqIter_New(self));
}

PyGetSetDef tensor_properties[] = {
    property<shape_of>("shape", "The size of each dimension."),
    property<dtype_of>("dtype", "The type of the elements."),
    property<device_of>("device", "Where the data lives."),
    property<layout_of>("layout", "Whether it is strided or sparse."),
    property<count<&TensorBase::dim>>("ndim", "The number of dimensions."),
    property<count<&TensorBase::element_size>>("itemsize", "The bytes in one element."),
    property<bytes_in>("nbytes", "The bytes in all the elements."),
    property<flag<&TensorBase::is_cpu>>("is_cpu", "Whether it is on the CPU."),
    property<flag<&TensorBase::is_cuda>>("is_cuda", "Whether it is on a CUDA device."),
    property<flag<&TensorBase::is_meta>>("is_meta", "Whether it has a shape and no data."),
    property<flag<&TensorBase::is_sparse>>("is_sparse", "Whether its layout is sparse_coo."),
    property<flag<&TensorBase::is_quantized>>("is_quantized", "Whether its dtype is quantized."),
    {},
};

PyMethodDef tensor_methods[] = {
    with_keywords<size_of>("size",
                           "size($self, /, dim=None)\n--\n\n"
                           "Return the size of each dimension, or of one."),
    with_keywords<stride_of>("stride",
                             "stride($self, /, dim=None)\n--\n\n"
                             "Return the step, in elements, along each dimension or along one."),
    with_keywords<contiguity_of>("is_contiguous",
                                 "is_contiguous($self, /, memory_format=None)\n--\n\n"
                                 "Return whether it is dense in that order, by default row-major."),
    nullary<count<&TensorBase::dim>>("dim",
                                     "dim($self, /)\n--\n\nReturn the number of dimensions."),
    nullary<numel_of>("numel", "numel($self, /)\n--\n\nReturn the number of elements."),
    nullary<count<&TensorBase::element_size>>(
        "element_size", "element_size($self, /)\n--\n\nReturn the bytes in one element."),
    nullary<count<&TensorBase::storage_offset>>(
        "storage_offset",
        "storage_offset($self, /)\n--\n\nReturn how many elements into its storage it starts."),
    nullary<address_of>("data_ptr",
                        "data_ptr($self, /)\n--\n\nReturn the address of the first element."),
    nullary<dtype_flag<is_floating_point>>(
        "is_floating_point",
        "is_floating_point($self, /)\n--\n\nReturn whether the dtype is a real float."),
    nullary<dtype_flag<is_complex>>(
        "is_complex", "is_complex($self, /)\n--\n\nReturn whether the dtype is complex."),
    nullary<length_of>("__len__", nullptr),
    nullary<iterate>("__iter__", nullptr),
    nullary<repr_of>("__repr__", nullptr),
    {},
};

PyMemberDef tensor_members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY, nullptr},
    {},
};

}  // namespace

PyTypeObject* tensor_type = nullptr;

Ref wrap(TensorBase tensor) {
  if (!tensor.defined()) return none();
  torch::keep_storage(tensor);
  auto* object = new_instance<TensorObject>(tensor_type);
  new (&object->tensor) TensorBase(std::move(tensor));
  object->weak_references = nullptr;
  return Ref(&object->base);
}

void expose(const TensorBase& tensor, const char* route) {
  if (tensor.memory().pinned) tensor.impl()->owner->storage.memory().is_exposed = true;
  if (tracing::active()) tracing::report_exit(tensor, route);
}

void add_tensor_type(PyObject* module) {
  PyType_Slot slots[] = {doc_slot("An array of one dtype on one device, as operators return it."),
                         slot(Py_tp_dealloc, destroy_tensor),
                         slot(Py_tp_getset, tensor_properties),
                         slot(Py_tp_members, tensor_members),
                         slot(Py_bf_getbuffer, get_buffer),
                         slot(Py_bf_releasebuffer, release_buffer),
                         {}};
  tensor_type =
      add_type(module, "Tensor", sizeof(TensorObject), slots, Py_TPFLAGS_DISALLOW_INSTANTIATION);
  add_methods(tensor_type, tensor_methods);
}

}  // namespace opwright::python
