#include "opwright/python/frameworks/torch/api.h"

#include "opwright/python/frameworks/producers.h"
#include "opwright/python/frameworks/torch/threads.h"

namespace opwright::python::torch {
namespace {

// Searches the C tables of getters or of methods, of `type` and its bases.
template <class Entry>
const Entry* find_entry(PyObject* type, int slot, const char* Entry::* key, std::string_view name) {
  auto* each = reinterpret_cast<PyTypeObject*>(type);
  for (; each != nullptr; each = static_cast<PyTypeObject*>(PyType_GetSlot(each, Py_tp_base))) {
    const auto* entry = static_cast<const Entry*>(PyType_GetSlot(each, slot));
    for (; entry != nullptr && entry->*key != nullptr; ++entry) {
      if (name == entry->*key) return entry;
    }
  }
  return nullptr;
}

// Empty unless the module is imported and has the name.
Ref find_name(const char* module, const char* name) {
  const Ref owner = imported_module(module);
  return owner ? optional_attribute(owner.get(), name) : Ref();
}

// Looks up the private names that say who is watching, and notes whether one is missing.
struct Watchers {
  bool is_one_unknown = false;

  Ref find(const char* module, const char* name) {
    Ref found = find_name(module, name);
    is_one_unknown |= !found;
    return found;
  }
  Question question(const char* name) { return Question(find("torch._C", name)); }
  Global global(const char* module, const char* name) {
    if (!find(module, name)) return {};
    return {attribute(import_module(module).get(), "__dict__").release(),
            own(PyUnicode_InternFromString(name)).release()};
  }
};

}  // namespace

Question::Question(Ref function) : function_(function.release()) {
  if (function_ != nullptr && PyCFunction_Check(function_) &&
      PyCFunction_GetFlags(function_) == METH_NOARGS) {
    body_ = PyCFunction_GetFunction(function_);
    self_ = PyCFunction_GetSelf(function_);
  }
}

Member::Member(PyObject* type, const char* name)
    : name_(name), getter_(find_entry(type, Py_tp_getset, &PyGetSetDef::name, name)) {
  const PyMethodDef* method = find_entry(type, Py_tp_methods, &PyMethodDef::ml_name, name);
  if (method != nullptr && method->ml_flags == METH_NOARGS) method_ = method->ml_meth;
}

[[gnu::noinline]] Ref Member::look_up(PyObject* tensor) const {
  Ref value = attribute(tensor, name_);
  return PyCallable_Check(value.get()) != 0 ? call(value.get()) : std::move(value);
}

[[gnu::noinline]] void detail::load_api() {
  const Ref module = import_module("torch");
  const Ref tensor = attribute(module.get(), "Tensor");
  Watchers watchers;
  loaded_api = Api{
      .module = share(module.get()).release(),
      .table = exchange_table(tensor.get()),
      .requires_grad = {tensor.get(), "requires_grad"},
      .dtype = {tensor.get(), "dtype"},
      .is_neg = {tensor.get(), "is_neg"},
      .is_conj = {tensor.get(), "is_conj"},
      .is_inference = {tensor.get(), "is_inference"},
      .is_grad_enabled = Question(attribute(module.get(), "is_grad_enabled")),
      .is_inference_mode_enabled = Question(attribute(module.get(), "is_inference_mode_enabled")),
      .is_jit_tracing = watchers.question("_is_tracing"),
      .has_dispatch_mode = watchers.question("_len_torch_dispatch_stack"),
      .has_function_mode = watchers.question("_is_torch_function_mode_enabled"),
      .is_autocast_enabled = watchers.question("_is_any_autocast_enabled"),
      .is_in_transform = watchers.question("_are_functorch_transforms_active"),
      .is_profiling = watchers.global("torch.autograd.profiler", "_is_profiler_enabled"),
      .dual_level = watchers.global("torch.autograd.forward_ad", "_current_level"),
      .may_hide_watcher = watchers.is_one_unknown,
      .increment_version = find_name("torch._C", "_increment_version").release(),
      .tensor_from_handle =
          find_name("torch._C._aoti", "alloc_tensor_by_stealing_from_void_ptr").release()};
  share_threads();
}

PyObject* dtype_object(ScalarType dtype) {
  static PyObject* known[kScalarTypeCount];
  PyObject*& found = known[static_cast<size_t>(dtype)];
  if (found == nullptr) found = attribute(api().module, to_string(dtype)).release();
  return found;
}

Ref empty_strided(IntSpan sizes, IntSpan strides, ScalarType dtype, const char* device) {
  const Ref arguments = own(PyTuple_Pack(2, tuple_of(sizes).get(), tuple_of(strides).get()));
  const Ref options = own(Py_BuildValue("{sOss}", "dtype", dtype_object(dtype), "device", device));
  return own(PyObject_Call(attribute(api().module, "empty_strided").get(), arguments.get(),
                           options.get()));
}

const CudaApi& cuda_api() {
  static CudaApi found{};
  static bool has_looked = false;
  if (!has_looked) {
    found = {find_name("torch._C._dynamo.guards", "_empty_strided_cuda").release(),
             find_name("torch._C", "_cuda_getCurrentRawStream").release(),
             find_name("torch._C", "_cuda_getDevice").release()};
    has_looked = true;
  }
  return found;
}

bool has_tracing_mode() {
  const auto is_active = [](const Ref& get) { return get && call(get.get()).get() != Py_None; };
  return is_active(find_name("torch.fx.experimental.proxy_tensor", "get_proxy_mode")) ||
         is_active(find_name("torch._guards", "active_fake_mode"));
}

bool is_tracing() {
  const Ref module = imported_module("torch._C");
  const auto holds = [&](const char* name) {
    const Ref ask = module ? optional_attribute(module.get(), name) : Ref();
    return ask && is_true(call(ask.get()));
  };
  const bool has_mode =
      holds("_len_torch_dispatch_stack") || holds("_is_torch_function_mode_enabled");
  return holds("_is_tracing") || (has_mode && has_tracing_mode());
}

bool is_bodiless(PyObject* tensor) {
  const auto holds = [&](const Ref& ask) { return ask && is_true(call(ask.get(), tensor)); };
  return holds(find_name("torch", "_is_functional_tensor")) ||
         holds(optional_attribute(as_object(Py_TYPE(tensor)), "_is_zerotensor"));
}

}  // namespace opwright::python::torch
