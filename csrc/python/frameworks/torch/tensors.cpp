#include "opwright/python/frameworks/torch/tensors.h"

#include "opwright/core/tensor/dlpack.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/python/exchange/capsule.h"
#include "opwright/python/exchange/loans.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/torch/api.h"
#include "opwright/python/frameworks/torch/keys.h"

namespace opwright::python::torch {
namespace {

// No process maps memory this low unless it is short of address space or not position-independent.
constexpr uintptr_t kSuspiciouslyLow = uintptr_t{1} << 40;

bool holds(PyCFunction predicate, PyObject* tensor) {
  return own(predicate(tensor, nullptr)).get() == Py_True;
}

// Takes a function that returns a bool or a count.
bool holds(PyObject* predicate) { return is_true(own(PyObject_CallNoArgs(predicate))); }

[[noreturn]] void refuse_as_not_plain(PyObject* tensor) {
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) == 0) {
    throw PythonError{};
  }
  PyErr_Clear();
  const auto describe = [&](const char* name) { return str_of(attribute(tensor, name).get()); };
  throw NotPlainTorchTensor(
      ErrorKind::Type,
      concat("is a ", type_name(tensor), " with no plain storage to borrow (", describe("dtype"),
             ", ", describe("layout"), ", on ", describe("device"), ")"));
}

// Fake tensors and wrapper subclasses are those that take over dispatch.
bool overrides_dispatch(PyObject* tensor) {
  const Ref plain = attribute(attribute(api().module, "Tensor").get(), "__torch_dispatch__");
  return attribute(as_object(Py_TYPE(tensor)), "__torch_dispatch__").get() != plain.get();
}

// Where there is no storage, PyTorch exports a null address plus the offset.
[[gnu::cold]] void check_has_storage(PyObject* tensor, const void* data) {
  if (is_true(call(attribute(api().module, "_is_functional_tensor").get(), tensor))) {
    refuse_as_not_plain(tensor);
  }
  const auto number = [&](const char* name) { return to_int64(call_method(tensor, name).get()); };
  const int64_t offset = number("storage_offset") * number("element_size");
  OPWRIGHT_CHECK(
      number("numel") == 0 || (data != nullptr && reinterpret_cast<intptr_t>(data) != offset),
      "has no storage: it may have been freed");
}

Ref get(const PyGetSetDef* getter, PyObject* tensor) {
  return own(getter->get(tensor, getter->closure));
}

// PyTorch exports its sub-byte integers as if they were bytes.
void check_is_byte(PyObject* tensor) {
  const Ref dtype = get(api().dtype, tensor);
  if (dtype.get() != api().uint8 && dtype.get() != api().int8) {
    fail(ErrorKind::Type, "has the unsupported dtype ", str_of(dtype.get()));
  }
}

TensorBase borrow_view(PyObject* tensor, const dlpack::View& view, Access access) {
  const auto address = reinterpret_cast<uintptr_t>(view.data);
  if (address < kSuspiciouslyLow) check_has_storage(tensor, view.data);
  const ScalarType dtype = dlpack::from_data_type(view.dtype);
  if (dtype == kUInt8 || dtype == kInt8) check_is_byte(tensor);
  const bool is_aligned = (address & (element_alignment(dtype) - 1)) == 0;
  if (!is_aligned || view.strides == nullptr || view.byte_offset != 0) {
    return dlpack::from_view(view, owned_by(tensor, release_torch_tensor), if_misaligned(access));
  }
  const auto rank = static_cast<size_t>(view.ndim);
  return begin_loan({.owner = tensor,
                     .release = release_torch_tensor,
                     .data = view.data,
                     .device = dlpack::from_device_id(view.device),
                     .dtype = dtype,
                     .read_only = false,
                     .sizes = {view.shape, rank},
                     .strides = {view.strides, rank}});
}

// Neither way synchronises a stream, and neither looks at the lazy bits or at autograd.
TensorBase borrow_as_stored(PyObject* tensor, Access access) {
  const dlpack::ExchangeTable* table = api().table;
  if (table != nullptr && table->view_from_object != nullptr) {
    dlpack::View view;
    if (table->view_from_object(tensor, &view) != 0) refuse_as_not_plain(tensor);
    return borrow_view(tensor, view, access);
  }
  const Ref to_dlpack = attribute(import_module("torch.utils.dlpack").get(), "to_dlpack");
  const Ref capsule(PyObject_CallFunctionObjArgs(to_dlpack.get(), tensor, nullptr));
  if (!capsule) refuse_as_not_plain(tensor);
  return borrow_view(tensor, peek_legacy_capsule(capsule.get()), access);
}

bool is_in_forward_mode() {
  PyObject* level = PyDict_GetItemWithError(api().forward_ad, api().dual_level_key);
  return level != nullptr && PyLong_AsLong(level) >= 0;
}

bool has_tangent(PyObject* tensor) {
  const Ref parts = call(PyDict_GetItemString(api().forward_ad, "unpack_dual"), tensor);
  return attribute(parts.get(), "tangent").get() != Py_None;
}

}  // namespace

TensorBase borrow(PyObject* tensor, Access access) {
  const bool is_subclass = role_of(tensor) == TypeRole::TorchSubclass;
  if (is_subclass && overrides_dispatch(tensor)) refuse_as_not_plain(tensor);
  TensorBase borrowed = borrow_as_stored(tensor, access);
  if (has_plain_keys(tensor)) return borrowed;
  const bool is_conjugated = holds(api().is_conj, tensor);
  if (!is_conjugated && !holds(api().is_neg, tensor)) {
    if (!is_subclass) remember_plain_keys(tensor);
    return borrowed;
  }

  const char* resolve = is_conjugated ? "resolve_conj" : "resolve_neg";
  OPWRIGHT_CHECK(access == Access::ReadOrCopy, "is lazily ",
                 is_conjugated ? "conjugated" : "negated", ": pass tensor.", resolve, "()");
  return borrow(call_method(tensor, resolve).get(), access);
}

void bump_version(PyObject* tensor) {
  const Ref argument = api().table != nullptr ? own(PyTuple_Pack(1, tensor)) : share(tensor);
  call(api().increment_version, argument.get());
}

bool needs_gradient(PyObject* tensor, bool is_first) {
  static bool forward_mode = false;  // the process's, not a thread's
  if (is_first) forward_mode = is_in_forward_mode();
  const bool requires_grad = get(api().requires_grad, tensor).get() == Py_True;
  return (requires_grad && holds(api().is_grad_enabled)) || (forward_mode && has_tangent(tensor));
}

bool is_tracing() { return holds(api().dispatch_mode_count) || holds(api().is_jit_tracing); }

void detail::keep_storage(const TensorBase& tensor) {
  if (tensor.is_sparse()) {
    keep_storage(tensor.sparse_parts().indices);
    keep_storage(tensor.sparse_parts().values);
  } else if (tensor.is_quantized() && tensor.quantizer().per_channel()) {
    keep_storage(tensor.quantizer().scales);
    keep_storage(tensor.quantizer().zero_points);
  }
  if (tensor.memory().release != release_torch_tensor) return;
  // The block stays as it is; only who holds it changes, and that is under the GIL.
  Memory& memory = tensor.impl()->owner->storage.memory();
  Ref storage = call_method(static_cast<PyObject*>(memory.context), "untyped_storage");
  const Ref previous(static_cast<PyObject*>(std::exchange(memory.context, storage.release())));
  memory.release = release_owner;
}

}  // namespace opwright::python::torch
