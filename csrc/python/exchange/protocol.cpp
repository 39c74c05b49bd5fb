// Our side of DLPack in Python: from_dlpack, Tensor.__dlpack__ and the C exchange table.
#include "opwright/core/stream.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/python/exchange/capsule.h"
#include "opwright/python/frameworks/runtimes.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/duplicate.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

std::optional<bool> copy_option(PyObject* copy) {
  if (copy == Py_None) return std::nullopt;
  if (!PyBool_Check(copy)) {
    fail(ErrorKind::Type, "copy must be a bool or None, not ", type_name(copy));
  }
  return copy == Py_True;
}

// The result is a copy if `copy` is true or the device differs.
TensorBase place(const TensorBase& tensor, Device device, std::optional<bool> copy) {
  if (resolve_device(device) == tensor.device()) {
    return copy == true ? map_parts(tensor, duplicate, duplicate) : tensor;
  }
  if (copy == false) {
    fail(ErrorKind::Buffer, "a tensor on ", tensor.device(), " cannot reach ", device,
         " with copy=False");
  }
  return moved_to(tensor, device);
}

TensorBase import_array(PyObject* source, Access access) {
  if (PyCapsule_CheckExact(source)) return consume_capsule(source, access);
  const ArrayKind kind = array_kind(source);
  if (kind == ArrayKind::None) {
    fail(ErrorKind::Type, "must have __dlpack__, and ", type_name(source), " does not");
  }
  if (kind == ArrayKind::Ours) expose(unwrap(source), "from_dlpack()");
  return borrow_untracked(source, kind, access);
}

Ref from_dlpack(PyObject* /*module*/, PyObject* arguments, PyObject* keywords) {
  PyObject* source = nullptr;
  PyObject* device = Py_None;
  PyObject* copy_object = Py_None;
  parse_arguments(arguments, keywords, "O|$OO:from_dlpack", {"", "device", "copy"}, &source,
                  &device, &copy_object);
  const std::optional<bool> copy = copy_option(copy_object);
  if (device != Py_None && !is_device(device)) {
    fail(ErrorKind::Type, "from_dlpack(): device must be a device, not ", type_name(device));
  }
  TensorBase tensor;
  try {
    tensor = import_array(source, copy == true ? Access::ReadOrCopy : Access::Read);
  } catch (const Error& error) {
    fail(error.kind(), "from_dlpack(): the array ", error.what());
  }
  const Device target = device == Py_None ? tensor.device() : resolve_device(to_device(device));
  if (tensor.is_cpu() || tensor.is_meta() || (target == tensor.device() && copy != true)) {
    return wrap(place(tensor, target, copy));
  }
  // A copy is queued like any other work, and the array may be dropped before it runs.
  DeviceArgument argument = device_argument(tensor, source, array_kind(source), false);
  HostedCall call(capturing_runtime(PresentRuntimes().all(), tensor.device()), {&argument, 1});
  TensorBase placed = place(tensor, target, copy);
  call.finish();
  return wrap(std::move(placed));
}

std::pair<int, int> int_pair(PyObject* object, const char* name) {
  std::pair<int, int> pair;
  if (!PyTuple_Check(object) || !PyArg_ParseTuple(object, "ii", &pair.first, &pair.second)) {
    PyErr_Clear();
    fail(ErrorKind::Type, "__dlpack__(): ", name, " must be a tuple of two ints");
  }
  return pair;
}

Device requested_device(const TensorBase& tensor, PyObject* dl_device) {
  if (dl_device == Py_None) return tensor.device();
  const auto [type, index] = int_pair(dl_device, "dl_device");
  try {
    return dlpack::from_device_id({type, index});
  } catch (const Error& error) {
    fail(ErrorKind::Buffer, "__dlpack__(): the consumer ", error.what());
  }
}

// None is the default stream, which CUDA also calls 1, and -1 asks for no ordering.
void order_before_consumer(const TensorBase& tensor, PyObject* stream) {
  const bool is_default = stream == Py_None;
  const int64_t number = is_default ? 0 : to_int64(stream);
  if (number == -1 || (is_default && tensor.is_cpu())) return;
  OPWRIGHT_CHECK(!tensor.is_cpu(), "__dlpack__(): stream must be None for a tensor on the CPU");
  OPWRIGHT_CHECK(is_default || number >= (tensor.is_cuda() ? 1 : 0), "__dlpack__(): ", number,
                 " is not a stream: pass None, -1 or a stream's handle");
  StreamHandle consumer = number == 1 ? nullptr : reinterpret_cast<StreamHandle>(number);
  // A call's host that collects its result has no need of our stream.
  if (ForeignScope::active() != nullptr && consumer == current_stream(tensor.device())) return;
  hand_over(tensor, consumer);
}

Ref export_capsule(PyObject* self, PyObject* arguments, PyObject* keywords) {
  PyObject* stream = Py_None;
  PyObject* max_version = Py_None;
  PyObject* dl_device = Py_None;
  PyObject* copy_object = Py_None;
  parse_arguments(arguments, keywords, "|$OOOO:__dlpack__",
                  {"stream", "max_version", "dl_device", "copy"}, &stream, &max_version, &dl_device,
                  &copy_object);
  const TensorBase& original = unwrap(self);
  expose(original, "__dlpack__()");
  dlpack::view_of(original);  // Refuses what has no description, before anything is copied.
  const std::optional<bool> copy = copy_option(copy_object);
  const bool is_versioned =
      max_version != Py_None && int_pair(max_version, "max_version").first >= 1;

  // PyTorch writes to memory that is flagged as read-only, so only `copy=False` is given any.
  TensorBase tensor =
      fit_for_any_consumer(place(original, requested_device(original, dl_device), copy),
                           /*knows_read_only=*/is_versioned && copy == false,
                           copy == false ? MayCopy::Never : MayCopy::IfNeeded);
  order_before_consumer(tensor, stream);
  const bool is_copy = &tensor.memory() != &original.memory();
  return is_versioned ? versioned_capsule(std::move(tensor), is_copy)
                      : legacy_capsule(std::move(tensor));
}

Ref export_device(PyObject* self) {
  const dlpack::DeviceId id = dlpack::to_device_id(unwrap(self).device());
  return tuple_of({id.type, id.index});
}

const TensorBase& exposed_through_table(void* object) {
  const TensorBase& tensor = unwrap(static_cast<PyObject*>(object));
  expose(tensor, "DLPack's exchange table");
  return tensor;
}

template <class Body>
int table_status(const Body& body) noexcept {
  return guarded_status([&] { return body(), 0; });
}

int table_allocate(dlpack::View* prototype, dlpack::Managed** out, void* context,
                   dlpack::ExchangeTable::SetError set_error) {
  try {
    const IntSpan sizes(prototype->shape, static_cast<size_t>(prototype->ndim));
    *out = dlpack::to_managed(allocate_tensor(sizes, dlpack::from_data_type(prototype->dtype),
                                              dlpack::from_device_id(prototype->device)));
    return 0;
  } catch (const std::exception& error) {
    set_error(context, "RuntimeError", error.what());
    return -1;
  }
}

constexpr dlpack::ExchangeTable kOurTable{
    .version = dlpack::kVersion,
    .older = nullptr,
    .allocate = table_allocate,
    .managed_from_object =
        [](void* object, dlpack::Managed** out) {
          return table_status([&] { *out = dlpack::to_managed(exposed_through_table(object)); });
        },
    .managed_to_object =
        [](dlpack::Managed* managed, void** out) {
          return table_status([&] { *out = wrap(dlpack::from_managed(managed)).release(); });
        },
    .view_from_object =
        [](void* object, dlpack::View* out) {
          return table_status([&] { *out = dlpack::view_of(exposed_through_table(object)); });
        },
    .current_stream =
        [](int32_t type, int32_t index, void** out) {
          return table_status(
              [&] { *out = current_stream(dlpack::from_device_id({type, index})); });
        },
};

PyMethodDef dlpack_methods[] = {
    with_keywords<export_capsule>(
        "__dlpack__",
        "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
        "Return a DLPack capsule, for another library's from_dlpack."),
    nullary<export_device>("__dlpack_device__",
                           "__dlpack_device__($self, /)\n--\n\n"
                           "Return DLPack's device type and index."),
    {},
};

PyMethodDef dlpack_functions[] = {
    with_keywords<from_dlpack>("from_dlpack",
                               "from_dlpack($module, array, /, *, device=None, copy=None)\n--\n\n"
                               "Return a Tensor over the memory of another library's array."),
    {},
};

}  // namespace

void add_dlpack(PyObject* module) {
  add_methods(tensor_type, dlpack_methods);
  checked(PyModule_AddFunctions(module, dlpack_functions));
  const Ref table = own(PyCapsule_New(const_cast<dlpack::ExchangeTable*>(&kOurTable),
                                      dlpack::kExchangeCapsule, nullptr));
  checked(PyObject_SetAttrString(as_object(tensor_type), dlpack::kExchangeAttribute, table.get()));
}

}  // namespace opwright::python
