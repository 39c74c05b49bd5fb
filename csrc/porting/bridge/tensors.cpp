#include "opwright/porting/bridge/tensors.h"

#include <algorithm>

#include "opwright/core/tensor/dlpack_dtypes.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/exchange/capsule.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

constinit struct {
  Name as_strided{"as_strided"}, data_ptr{"data_ptr"}, device{"device"}, dtype{"dtype"},
      is_cpu{"is_cpu"}, layout{"layout"}, shape{"shape"}, storage_offset{"storage_offset"},
      stride{"stride"}, strided{"strided"}, dispatch{"__torch_dispatch__"},
      function{"__torch_function__"}, overrides{"overrides"},
      has_function{"has_torch_function_unary"};
} torch_names;

struct TensorClass {
  PyObject* type = nullptr;
  int (*view_from_object)(void*, dlpack::View*) = nullptr;  // null in older releases
};

const TensorClass& tensor_class() {
  static constinit TensorClass found;
  if (found.type != nullptr) return found;
  Ref type = attribute(torch_module(), "Tensor");
  const Ref capsule = optional_attribute(type.get(), dlpack::kExchangeAttribute);
  if (PyCapsule_IsValid(capsule.get(), dlpack::kExchangeCapsule) != 0) {
    const auto& table = *static_cast<const dlpack::ExchangeTable*>(
        PyCapsule_GetPointer(capsule.get(), dlpack::kExchangeCapsule));
    if (table.version.major == dlpack::kVersion.major) {
      found.view_from_object = table.view_from_object;
    }
  }
  found.type = type.release();
  return found;
}

// A fake tensor does, and so does a subclass that wraps others.
bool takes_over_dispatch(PyObject* object) {
  PyObject* plain = tensor_class().type;
  PyObject* type = as_object(Py_TYPE(object));
  return type != plain &&
         torch_names.dispatch.of(type).get() != torch_names.dispatch.of(plain).get();
}

bool holds_overrider(PyObject* object) {
  if (as_object(Py_TYPE(object)) == tensor_class().type || PyLong_CheckExact(object)) return false;
  if (PyDict_CheckExact(object)) return holds_overrider(own(PyDict_Values(object)).get());
  const bool is_tuple = PyTuple_CheckExact(object);
  if (!is_tuple && !PyList_CheckExact(object)) {
    return is_torch_tensor(object) &&
           is_true(torch_names.has_function.called_on(
               torch_names.overrides.of(torch_module()).get(), share(object)));
  }
  for (Py_ssize_t i = 0; i < Py_SIZE(object); ++i) {
    if (holds_overrider((is_tuple ? PyTuple_GetItem : PyList_GetItem)(object, i))) return true;
  }
  return false;
}

Dims dims_of(const Ref& tuple) {
  Dims dims;
  for (Py_ssize_t i = 0, count = PyTuple_Size(tuple.get()); i < count; ++i) {
    dims.push_back(to_int64(PyTuple_GetItem(tuple.get(), i)));
  }
  return dims;
}

// Null for a tensor that is fake, or wrapped by a subclass or by `torch.func`.
char* first_element(PyObject* object) try {
  if (takes_over_dispatch(object)) return nullptr;
  return static_cast<char*>(PyLong_AsVoidPtr(torch_names.data_ptr.called_on(object).get()));
} catch (const PythonError&) {
  if (PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) throw;
  PyErr_Clear();
  return nullptr;
}

}  // namespace

PyObject* Name::interned() {
  if (object_ == nullptr) object_ = own(PyUnicode_InternFromString(text_)).release();
  return object_;
}

bool is_torch_tensor(PyObject* object) {
  return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(tensor_class().type)) != 0;
}

// Either reader leaves the first element's address in `storage`.
Placement::Placement(PyObject* object) {
  if (!read_through_dlpack(object)) read_attributes(object);
  offset = to_int64(torch_names.storage_offset.called_on(object).get());
  const int64_t skipped = offset * element_size(dtype);
  // Some tensors with no storage answer with a null address plus their offset.
  storage = reinterpret_cast<intptr_t>(storage) > skipped ? storage - skipped : nullptr;
}

// One call in place of six, for a plain tensor on the CPU or a GPU.
bool Placement::read_through_dlpack(PyObject* object) {
  const auto export_view = tensor_class().view_from_object;
  if (export_view == nullptr || takes_over_dispatch(object)) return false;
  dlpack::View view;
  if (export_view(object, &view) != 0) {
    PyErr_Clear();
    return false;
  }
  const opwright::ScalarType* type = dlpack::detail::find_dtype(view.dtype);
  const bool is_cuda = view.device.type == dlpack::kCuda;
  if (type == nullptr || (!is_cuda && view.device.type != dlpack::kCpu)) return false;
  // Integers that are narrower than a byte are exported as bytes.
  if (element_size(*type) == 1 && torch_names.dtype.of(object).get() != dtype_object(*type)) {
    return false;
  }
  storage = static_cast<char*>(view.data) + view.byte_offset;
  sizes.assign({view.shape, static_cast<size_t>(view.ndim)});
  strides.assign({view.strides, sizes.size()});
  dtype = *type;
  if (is_cuda) device = Device(kCUDA, view.device.index);
  return true;
}

void Placement::read_attributes(PyObject* object) {
  const Ref layout = torch_names.layout.of(object);
  TORCH_CHECK_NOT_IMPLEMENTED(layout.get() == torch_names.strided.of(torch_module()).get(),
                              "a kernel takes only strided tensors, not ", str_of(layout.get()));
  const Ref its_dtype = torch_names.dtype.of(object);
  const std::optional<opwright::ScalarType> type = dtype_of(its_dtype.get());
  TORCH_CHECK_NOT_IMPLEMENTED(type, "a kernel cannot take a tensor of ", str_of(its_dtype.get()));
  dtype = *type;
  if (torch_names.is_cpu.of(object).get() != Py_True) {
    device = Device(str_of(torch_names.device.of(object).get()));
  }
  storage = device.is_meta() ? nullptr : first_element(object);
  sizes = dims_of(torch_names.shape.of(object));
  strides = dims_of(torch_names.stride.called_on(object));
}

TensorBase Placement::tensor() const {
  TensorBase tensor = borrow_tensor({.data = storage, .device = device}, sizes, strides, dtype);
  opwright::detail::TensorImpl& impl = *tensor.impl();
  const int64_t skipped = offset * element_size(dtype);
  impl.storage_offset = offset;
  impl.data_offset = storage != nullptr ? skipped : 0;
  impl.storage.memory().nbytes += skipped;
  return tensor;
}

bool Placement::matches(const TensorBase& tensor) const {
  return tensor.memory().data == storage && tensor.storage_offset() == offset &&
         tensor.sizes() == sizes && tensor.strides() == strides && tensor.dtype() == dtype &&
         Device(tensor.device()) == device;
}

void Placement::apply_to(const TensorBase& tensor) const {
  const TensorBase now = this->tensor();
  opwright::detail::TensorImpl& impl = *tensor.impl();
  impl.data_offset = now.impl()->data_offset;
  impl.storage_offset = offset;
  impl.numel = now.numel();
  impl.device = device;
  impl.dtype = dtype;
  impl.key = now.key();
  impl.contiguous = now.is_contiguous();
  impl.sizes = sizes;
  impl.strides = strides;
  Memory& memory = impl.owner->storage.memory();
  memory.data = storage;
  memory.device = device;
  memory.nbytes = std::max(memory.nbytes, now.memory().nbytes);
}

char* storage_address(PyObject* object) {
  const Ref storage = call_method(object, "untyped_storage");
  return static_cast<char*>(PyLong_AsVoidPtr(torch_names.data_ptr.called_on(storage.get()).get()));
}

Placement placement_now(PyObject* object, const TensorBase& before) {
  Placement now(object);
  // A tensor that has been emptied gives no address, but its views still need that of its storage.
  if (now.storage == nullptr && before.memory().data != nullptr) {
    now.storage = storage_address(object);
  }
  return now;
}

// Not by PyObject_Call, after which a ported library reads all of its tensors again.
Ref call_plainly(PyObject* function, PyObject* arguments, PyObject* keywords) {
  if (holds_overrider(arguments) || (keywords != nullptr && holds_overrider(keywords))) {
    return torch_names.function.called_on(tensor_class().type, share(function), own(PyTuple_New(0)),
                                          share(arguments),
                                          share(keywords != nullptr ? keywords : Py_None));
  }
  const auto slot = reinterpret_cast<ternaryfunc>(PyType_GetSlot(Py_TYPE(function), Py_tp_call));
  TORCH_CHECK_TYPE(slot != nullptr, "a ", type_name(function), " cannot be called");
  return own(slot(function, arguments, keywords));
}

Ref view_of(PyObject* base, const TensorBase& view) {
  const Ref arguments =
      own(PyTuple_Pack(4, base, tuple_of(view.sizes()).get(), tuple_of(view.strides()).get(),
                       from_int(view.storage_offset()).get()));
  return call_plainly(torch_names.as_strided.of(tensor_class().type).get(), arguments.get(),
                      nullptr);
}

Ref lend_to_torch(const Tensor& tensor, Effect effect) {
  TORCH_CHECK(effect != Effect::Writes || !tensor.is_read_only(),
              "cannot write into a tensor whose memory is read-only");
  if (std::ranges::any_of(tensor.strides(), [](int64_t step) { return step < 0; })) {
    TORCH_CHECK(effect == Effect::Reads, "PyTorch cannot view or write a tensor with strides ",
                tensor.strides());
    return lend_to_torch(tensor.to(tensor.options(), false, true, MemoryFormat::Contiguous),
                         effect);
  }
  const Ref from_dlpack = attribute(torch_module(), "from_dlpack");
  return call(from_dlpack.get(), legacy_capsule(tensor).get());
}

}  // namespace opwright::aten::internal
