// PyTorch's tensors as at::Tensor and back, through its public Python interface alone.
#include <algorithm>

#include "opwright/core/tensor/factory.h"
#include "opwright/porting/bridge/python.h"
#include "opwright/python/exchange/capsule.h"

namespace opwright::aten::internal {

using namespace python;

namespace {

// An attribute's name, interned on first use.
class Name {
 public:
  explicit constexpr Name(const char* text) : text_(text) {}

  Ref of(PyObject* object) { return own(PyObject_GetAttr(object, interned())); }
  template <class... Objects>
  Ref called_on(PyObject* object, const Objects&... arguments) {
    return own(PyObject_CallMethodObjArgs(object, interned(), arguments.get()..., nullptr));
  }

 private:
  PyObject* interned() {
    if (object_ == nullptr) object_ = own(PyUnicode_InternFromString(text_)).release();
    return object_;
  }

  const char* text_;
  PyObject* object_ = nullptr;
};

constinit struct {
  Name as_strided{"as_strided"}, data_ptr{"data_ptr"}, device{"device"}, dtype{"dtype"},
      is_cpu{"is_cpu"}, layout{"layout"}, shape{"shape"}, storage_offset{"storage_offset"},
      stride{"stride"}, strided{"strided"}, tensor{"Tensor"}, dispatch{"__torch_dispatch__"};
} torch_names;

void release_borrowed(const Memory& memory) { release_object(memory.context); }
// The same, at an address that marks the tensor as one whose operations PyTorch is recording.
void release_traced(const Memory& memory) { release_object(memory.context); }

// Null unless the memory is that of a PyTorch tensor.
PyObject* lender_of(const Tensor& tensor) {
  const auto release = tensor.memory().release;
  const bool is_borrowed =
      release == release_borrowed || release == release_traced || release == release_kept;
  return is_borrowed ? static_cast<PyObject*>(tensor.memory().context) : nullptr;
}

Dims dims_of(const Ref& tuple) {
  Dims dims;
  for (Py_ssize_t i = 0, count = PyTuple_Size(tuple.get()); i < count; ++i) {
    dims.push_back(to_int64(PyTuple_GetItem(tuple.get(), i)));
  }
  return dims;
}

// Null for a tensor that is fake, or wrapped by a subclass or by `torch.func`.
char* first_element(PyObject* object) {
  const Ref plain = torch_names.tensor.of(torch_module());
  PyObject* type = as_object(Py_TYPE(object));
  if (type != plain.get() &&
      torch_names.dispatch.of(type).get() != torch_names.dispatch.of(plain.get()).get()) {
    return nullptr;
  }
  try {
    return static_cast<char*>(PyLong_AsVoidPtr(torch_names.data_ptr.called_on(object).get()));
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) throw;
    PyErr_Clear();
    return nullptr;
  }
}

// A tensor with the object's shape and its place in its storage, which holds nothing.
TensorBase described(PyObject* object, const Ref& shape) {
  const Ref layout = torch_names.layout.of(object);
  TORCH_CHECK_NOT_IMPLEMENTED(layout.get() == torch_names.strided.of(torch_module()).get(),
                              "a kernel takes only strided tensors, not ", str_of(layout.get()));
  const Ref dtype = torch_names.dtype.of(object);
  const std::optional<opwright::ScalarType> type = dtype_of(dtype.get());
  TORCH_CHECK_NOT_IMPLEMENTED(type, "a kernel cannot take a tensor of ", str_of(dtype.get()));
  const Device device = torch_names.is_cpu.of(object).get() == Py_True
                            ? Device(kCPU)
                            : Device(str_of(torch_names.device.of(object).get()));
  char* first = device.is_meta() ? nullptr : first_element(object);
  TensorBase tensor = borrow_tensor({.data = first, .device = device}, dims_of(shape),
                                    dims_of(torch_names.stride.called_on(object)), *type);
  opwright::detail::TensorImpl& impl = *tensor.impl();
  Memory& memory = impl.storage.memory();
  impl.storage_offset = to_int64(torch_names.storage_offset.called_on(object).get());
  const int64_t skipped = impl.storage_offset * tensor.element_size();
  memory.nbytes += skipped;
  // Some tensors with no storage answer with a null address plus their offset.
  const bool has_storage = reinterpret_cast<intptr_t>(first) > skipped;
  memory.data = has_storage ? first - skipped : nullptr;
  impl.data_offset = has_storage ? skipped : 0;
  return tensor;
}

bool are_laid_out_alike(const TensorBase& a, const TensorBase& b) {
  if (a.sizes() != b.sizes()) return false;
  for (int64_t d = 0; d < a.dim() && a.numel() > 0; ++d) {
    if (a.size(d) > 1 && a.stride(d) != b.stride(d)) return false;
  }
  return true;
}

Ref lend_to_torch(const Tensor& tensor, Effect effect) {
  TORCH_CHECK(effect < Effect::Writes || !tensor.is_read_only(),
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

}  // namespace

bool is_torch_tensor(PyObject* object) {
  const Ref type = torch_names.tensor.of(torch_module());
  return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type.get())) != 0;
}

void release_kept(const Memory& memory) { release_object(memory.context); }

void mark_kept(const Value& value) {
  for (const Value& item : value.items) mark_kept(item);
  if (!value.tensor.defined()) return;
  Memory& memory = value.tensor.impl()->owner->storage.memory();
  if (memory.release == release_borrowed) memory.release = release_kept;
}

void follow_storage(const Tensor& tensor) {
  // A worker thread may be awaited by the GIL's holder, which has usually been here before it.
  if (PyGILState_GetThisThreadState() == nullptr) return;
  const AcquireGil gil;
  opwright::detail::TensorImpl& owner = *tensor.impl()->owner;
  PyObject* lender = lender_of(tensor);
  TensorBase now;
  try {
    now = described(lender, torch_names.shape.of(lender));
  } catch (const PythonError&) {
    RaisedInPython::rethrow();
  }
  TORCH_CHECK(now.sizes() == owner.sizes && now.strides() == owner.strides &&
                  now.storage_offset() == owner.storage_offset && now.dtype() == owner.dtype &&
                  now.device() == owner.device,
              "Python has changed the layout of a tensor that C++ kept: pass it again");
  if (now.memory().data != tensor.memory().data) owner.storage.memory().data = now.memory().data;
}

bool is_traced(const TensorBase& tensor) {
  return tensor.defined() && tensor.memory().release == release_traced;
}

Tensor borrow_torch_tensor(PyObject* object) {
#ifndef OPWRIGHT_PORTED
  // The toolkit's copies and the kernel's caller would read the values before the change of sign.
  for (const char* lazy : {"conj", "neg"}) {
    if (!is_true(call_method(object, concat("is_", lazy).c_str()))) continue;
    Tensor copy = borrow_torch_tensor(call_method(object, concat("resolve_", lazy).c_str()).get());
    copy.impl()->storage.memory().read_only = true;
    return copy;
  }
#endif
  const Ref shape = torch_names.shape.of(object);
  TensorBase tensor = described(object, shape);
  Memory& memory = tensor.impl()->storage.memory();
  // A tracer has tensors with no data, or sizes that are objects of its own.
  const bool is_plain = memory.data != nullptr &&
                        (tensor.dim() == 0 || PyLong_CheckExact(PyTuple_GetItem(shape.get(), 0)));
  memory.context = share(object).release();
  memory.release = is_plain ? release_borrowed : release_traced;
  return tensor;
}

// A view that the toolkit made is one for PyTorch too, so autograd and the version count follow it.
Ref to_torch_tensor(const Tensor& tensor, Effect effect) {
  PyObject* lender = lender_of(tensor);
  const opwright::detail::TensorImpl* owner = tensor.impl()->owner;
  if (lender == nullptr || owner->dtype != tensor.impl()->dtype) {
    return lend_to_torch(tensor, effect);
  }
  if (owner == tensor.impl()) return share(lender);
  return torch_names.as_strided.called_on(lender, tuple_of(tensor.sizes()),
                                          tuple_of(tensor.strides()),
                                          from_int(tensor.storage_offset()));
}

// Every handle shares the description, and every view reads its address from the same block.
void follow_reshape(const Tensor& tensor, PyObject* object) {
  const TensorBase now = described(object, torch_names.shape.of(object));
  if (lender_of(tensor) == nullptr) {
    TORCH_CHECK(are_laid_out_alike(now, tensor),
                "PyTorch cannot reshape a tensor that it did not make, from ", tensor.sizes(),
                " to ", IntArrayRef(now.sizes()));
    return;
  }
  opwright::detail::TensorImpl& impl = *tensor.impl();
  impl.sizes.assign(now.sizes());
  impl.strides.assign(now.strides());
  impl.numel = now.numel();
  impl.contiguous = now.is_contiguous();
  impl.storage_offset = now.storage_offset();
  impl.data_offset = now.impl()->data_offset;
  Memory& memory = impl.owner->storage.memory();
  if (now.numel() > 0) memory.data = now.memory().data;
  memory.nbytes = std::max(memory.nbytes, now.memory().nbytes);
}

}  // namespace opwright::aten::internal
