#include "opwright/python/frameworks/torch/tensors.h"

#include "opwright/core/dlpack.h"
#include "opwright/core/tensor/dlpack_dtypes.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/core/tensor/whole_storage.h"
#include "opwright/python/exchange/capsule.h"
#include "opwright/python/exchange/loans.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
namespace {

// No process maps memory this low unless it is short of address space or not position-independent.
constexpr uintptr_t kSuspiciouslyLow = uintptr_t{1} << 40;

[[noreturn, gnu::cold, gnu::noinline]] void refuse_as_not_plain(PyObject* tensor) {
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
[[gnu::cold, gnu::noinline]] bool overrides_dispatch(PyObject* tensor) {
  const Ref plain = attribute(attribute(api().module, "Tensor").get(), "__torch_dispatch__");
  return attribute(as_object(Py_TYPE(tensor)), "__torch_dispatch__").get() != plain.get();
}

// Where there is no storage, PyTorch exports a null address plus the offset.
[[gnu::cold, gnu::noinline]] void check_has_storage(PyObject* tensor, const void* data) {
  if (is_bodiless(tensor)) refuse_as_not_plain(tensor);
  const auto number = [&](const char* name) { return to_int64(call_method(tensor, name).get()); };
  const int64_t offset = number("storage_offset") * number("element_size");
  OPWRIGHT_CHECK(
      number("numel") == 0 || (data != nullptr && reinterpret_cast<intptr_t>(data) != offset),
      "has no storage: it may have been freed");
}

// PyTorch exports its sub-byte integers as if they were bytes.
[[gnu::noinline]] void check_is_byte(PyObject* tensor, ScalarType exported) {
  const Ref dtype = api().dtype.of(tensor);
  if (dtype.get() != dtype_object(exported)) {
    fail(ErrorKind::Type, "has the unsupported dtype ", str_of(dtype.get()));
  }
}

[[gnu::cold, gnu::noinline]] void describe_whole_storage(const TensorBase& borrowed,
                                                         PyObject* tensor) {
  const Ref storage = call_method(tensor, "untyped_storage");
  opwright::detail::set_whole_storage(borrowed,
                                      to_int64(call_method(tensor, "storage_offset").get()),
                                      to_int64(call_method(storage.get(), "nbytes").get()));
}

TensorBase borrow_view(PyObject* tensor, const dlpack::View& view, Access access) {
  const auto address = reinterpret_cast<uintptr_t>(view.data);
  if (address < kSuspiciouslyLow) check_has_storage(tensor, view.data);
  const ScalarType* known = dlpack::detail::find_dtype(view.dtype);
  const ScalarType dtype = known != nullptr ? *known : dlpack::from_data_type(view.dtype);
  if (dtype == kUInt8 || dtype == kInt8) check_is_byte(tensor, dtype);
  const bool is_aligned = (address & (element_alignment(dtype) - 1)) == 0;
  if (!is_aligned || view.strides == nullptr || view.byte_offset != 0) {
    return dlpack::from_view(view, owned_by(tensor, release_torch_tensor), if_misaligned(access));
  }
  const auto rank = static_cast<size_t>(view.ndim);
  const bool is_cpu = view.device.type == dlpack::kCpu;
  TensorBase borrowed = begin_loan({.owner = tensor,
                                    .release = release_torch_tensor,
                                    .data = view.data,
                                    .device = is_cpu ? kCPU : dlpack::from_device_id(view.device),
                                    .dtype = dtype,
                                    .read_only = false,
                                    .sizes = {view.shape, rank},
                                    .strides = {view.strides, rank}});
  if (opwright::detail::wants_whole_storage) [[unlikely]] {
    describe_whole_storage(borrowed, tensor);
  }
  return borrowed;
}

// For a PyTorch that has no exchange table.
[[gnu::cold, gnu::noinline]] TensorBase borrow_by_capsule(PyObject* tensor, Access access) {
  const Ref to_dlpack = attribute(import_module("torch.utils.dlpack").get(), "to_dlpack");
  const Ref capsule(PyObject_CallFunctionObjArgs(to_dlpack.get(), tensor, nullptr));
  if (!capsule) refuse_as_not_plain(tensor);
  return borrow_view(tensor, peek_legacy_capsule(capsule.get()), access);
}

// Neither way synchronises a stream, and neither looks at the lazy bits or at autograd.
TensorBase borrow_as_stored(PyObject* tensor, Access access) {
  const dlpack::ExchangeTable* table = api().table;
  if (table == nullptr || table->view_from_object == nullptr) {
    return borrow_by_capsule(tensor, access);
  }
  dlpack::View view;
  if (table->view_from_object(tensor, &view) != 0) refuse_as_not_plain(tensor);
  return borrow_view(tensor, view, access);
}

[[gnu::cold, gnu::noinline]] TensorBase borrow_resolved(PyObject* tensor, bool is_conjugated,
                                                        Access access) {
  const char* resolve = is_conjugated ? "resolve_conj" : "resolve_neg";
  if (access != Access::ReadOrCopy) {
    const char* state = is_conjugated ? "conjugated" : "negated";
    throw LazyTorchTensor(ErrorKind::Value,
                          concat("is lazily ", state, ": pass tensor.", resolve, "()"));
  }
  return borrow(call_method(tensor, resolve).get(), access);
}

[[gnu::noinline]] void check_is_writable(PyObject* tensor) {
  if (api().is_inference.holds(tensor) && !api().is_inference_mode_enabled()) {
    fail(ErrorKind::Runtime, "is an inference tensor, which cannot be written outside ",
         "torch.inference_mode(): pass tensor.clone()");
  }
}

}  // namespace

[[gnu::flatten, gnu::noinline]] TensorBase borrow(PyObject* tensor, Access access) {
  const bool is_subclass = role_of(tensor) == TypeRole::TorchSubclass;
  if (is_subclass && overrides_dispatch(tensor)) refuse_as_not_plain(tensor);
  TensorBase borrowed = borrow_as_stored(tensor, access);
  if (access == Access::Write) check_is_writable(tensor);
  const bool is_conjugated = is_complex(borrowed.dtype()) && api().is_conj.holds(tensor);
  if (is_conjugated || api().is_neg.holds(tensor)) {
    borrowed = borrow_resolved(tensor, is_conjugated, access);
  }
  return borrowed;
}

bool is_plain(PyObject* tensor) {
  try {
    TensorBase borrowed = borrow(tensor, Access::Read);
    end_loan(borrowed);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void bump_version(PyObject* tensor) {
  if (api().increment_version != nullptr) {
    call(api().increment_version, own(PyTuple_Pack(1, tensor)).get());
    return;
  }
  // A write to none of its elements, through a view that shares its version but not its history.
  const Ref rows =
      own(PyObject_CallMethod(call_method(tensor, "detach").get(), "unsqueeze", "i", 0));
  call_method(own(PyObject_CallMethod(rows.get(), "narrow", "iii", 0, 0, 0)).get(), "zero_");
}

bool is_in_forward_mode() {
  PyObject* level = api().dual_level.get();
  return level != nullptr && PyLong_AsLong(level) >= 0;
}

bool has_tangent(PyObject* tensor) {
  const Ref unpack = attribute(import_module("torch.autograd.forward_ad").get(), "unpack_dual");
  return attribute(call(unpack.get(), tensor).get(), "tangent").get() != Py_None;
}

bool needs_gradient(PyObject* tensor) {
  return (api().requires_grad.holds(tensor) && api().is_grad_enabled()) ||
         (is_in_forward_mode() && has_tangent(tensor));
}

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
