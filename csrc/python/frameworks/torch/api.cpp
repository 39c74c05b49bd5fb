#include "opwright/python/frameworks/torch/api.h"

#include "opwright/core/platform/error.h"
#include "opwright/python/frameworks/producers.h"

namespace opwright::python::torch {
namespace {

// Searches the C table of getters or methods of `type`.
template <class Entry>
const Entry& find_entry(PyObject* type, int slot, const char* Entry::* key, const char* name) {
  const auto* entry =
      static_cast<const Entry*>(PyType_GetSlot(reinterpret_cast<PyTypeObject*>(type), slot));
  for (; entry != nullptr && entry->*key != nullptr; ++entry) {
    if (std::string_view(name) == entry->*key) return *entry;
  }
  fail(ErrorKind::Runtime, "is from a version of PyTorch whose Tensor has no built-in ", name);
}

PyCFunction find_predicate(PyObject* type, const char* name) {
  const PyMethodDef& method = find_entry(type, Py_tp_methods, &PyMethodDef::ml_name, name);
  if (method.ml_flags != METH_NOARGS) {
    fail(ErrorKind::Runtime, "is from a version of PyTorch whose Tensor.", name, " has changed");
  }
  return method.ml_meth;
}

}  // namespace

Api detail::load_api() {
  const Ref module = import_module("torch");
  const Ref tensor = attribute(module.get(), "Tensor");
  const Ref native = attribute(module.get(), "_C");
  const Ref base = attribute(native.get(), "_TensorBase");
  const dlpack::ExchangeTable* table = exchange_table(tensor.get());
  // The public function wraps the private one, whose signature settled before the table came.
  Ref increment = table != nullptr
                      ? attribute(native.get(), "_increment_version")
                      : attribute(import_module("torch.autograd.graph").get(), "increment_version");
  return {
      .module = share(module.get()).release(),
      .table = table,
      .requires_grad = &find_entry(base.get(), Py_tp_getset, &PyGetSetDef::name, "requires_grad"),
      .dtype = &find_entry(base.get(), Py_tp_getset, &PyGetSetDef::name, "dtype"),
      .uint8 = attribute(module.get(), "uint8").release(),
      .int8 = attribute(module.get(), "int8").release(),
      .is_neg = find_predicate(base.get(), "is_neg"),
      .is_conj = find_predicate(base.get(), "is_conj"),
      .is_grad_enabled = attribute(native.get(), "is_grad_enabled").release(),
      .is_jit_tracing = attribute(native.get(), "_is_tracing").release(),
      .dispatch_mode_count = attribute(native.get(), "_len_torch_dispatch_stack").release(),
      .increment_version = increment.release(),
      .forward_ad =
          attribute(import_module("torch.autograd.forward_ad").get(), "__dict__").release(),
      .dual_level_key = own(PyUnicode_InternFromString("_current_level")).release()};
}

}  // namespace opwright::python::torch
