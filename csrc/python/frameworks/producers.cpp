#include "opwright/python/frameworks/producers.h"

#include "opwright/python/exchange/capsule.h"
#include "opwright/python/frameworks/cupy/arrays.h"
#include "opwright/python/frameworks/jax/arrays.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/runtimes.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/duplicate.h"
#include "opwright/python/types/tensor_object.h"

namespace opwright::python {
namespace {

Device device_of_producer(PyObject* array) {
  const Ref getter = optional_attribute(array, "__dlpack_device__");
  if (!getter) {
    fail(ErrorKind::Type, "is a ", type_name(array), ", which has no __dlpack_device__ to say ",
         "where its data is; an array that is being traced has no data");
  }
  dlpack::DeviceId id{};
  if (!PyArg_Parse(call(getter.get()).get(), "(ii)", &id.type, &id.index)) throw PythonError{};
  return dlpack::from_device_id(id);
}

// The stream on which the producer must have its data ready. CUDA's default one is called 1, and -1
// asks for no ordering.
Ref stream_argument(PyObject* array) {
  const Device device = device_of_producer(array);
  if (device.is_cpu()) return none();
  const TypeRole role = role_of(array);
  if (role == TypeRole::CuPyArray) return from_int(-1);
  // A graph can wait for nothing outside it. Given no stream, JAX waits on the host.
  if (capturing_runtime(PresentRuntimes().all(), device) != nullptr) {
    return role == TypeRole::JaxArray ? none() : from_int(-1);
  }
  StreamHandle stream = current_stream(device);
  return stream == nullptr && device.is_cuda() ? from_int(1) : own(PyLong_FromVoidPtr(stream));
}

Ref request_capsule(PyObject* array) {
  const Ref method = attribute(array, "__dlpack__");
  const Ref no_arguments = own(PyTuple_New(0));
  const Ref options =
      own(Py_BuildValue("{s(II)}", "max_version", dlpack::kVersion.major, dlpack::kVersion.minor));
  const Ref stream = stream_argument(array);
  if (stream.get() != Py_None) checked(PyDict_SetItemString(options.get(), "stream", stream.get()));
  Ref capsule(PyObject_Call(method.get(), no_arguments.get(), options.get()));
  if (capsule || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return own(capsule.release());
  // This is how a producer from before DLPack 1.0 refuses the keyword.
  PyErr_Clear();
  checked(PyDict_DelItemString(options.get(), "max_version"));
  return own(PyObject_Call(method.get(), no_arguments.get(), options.get()));
}

Ref library_of(PyObject* array) {
  if (const Ref space = optional_attribute(array, "__array_namespace__")) return call(space.get());
  std::string name = str_of(attribute(as_object(Py_TYPE(array)), "__module__").get());
  if (optional_attribute(array, kPackageMarker)) return imported_module((name + "._C").c_str());
  return imported_module(name.substr(0, name.find('.')).c_str());
}

Ref share_with_jax(TensorBase tensor, PyObject* like) {
  const ScalarType dtype = tensor.dtype();
  if (!tensor.is_non_overlapping_and_dense()) tensor = duplicate(tensor);
  if (Ref array = jax::array_from(tensor, like)) return array;
  const Ref from_dlpack = attribute(import_module("jax.numpy").get(), "from_dlpack");
  Ref array = call(from_dlpack.get(), wrap(std::move(tensor)).get());
  if (to_int64(attribute(array.get(), "itemsize").get()) != element_size(dtype)) {
    fail(ErrorKind::Type, "JAX would narrow a result of ", dtype, ": set jax_enable_x64, or pass ",
         "arrays through from_dlpack() to get a Tensor");
  }
  return array;
}

}  // namespace

const dlpack::ExchangeTable* exchange_table(PyObject* type) {
  const Ref capsule = optional_attribute(type, dlpack::kExchangeAttribute);
  if (PyCapsule_IsValid(capsule.get(), dlpack::kExchangeCapsule) == 0) return nullptr;
  const auto* table = static_cast<const dlpack::ExchangeTable*>(
      PyCapsule_GetPointer(capsule.get(), dlpack::kExchangeCapsule));
  while (table != nullptr && table->version.major != dlpack::kVersion.major) table = table->older;
  return table;
}

TensorBase borrow_from_producer(PyObject* array, Access access) {
  if (role_of(array) == TypeRole::JaxArray) {
    OPWRIGHT_CHECK(access != Access::Write, "is read-only, as all of JAX's arrays are: call the ",
                   "operator in ", runtime_package, ".jax, which returns the new values");
    const Ref capsule = jax::capsule_from(array);
    if (capsule) return consume_capsule(capsule.get(), access, /*is_immutable=*/true);
  }
  if (const dlpack::ExchangeTable* table = exchange_table(as_object(Py_TYPE(array)))) {
    dlpack::Managed* managed = nullptr;
    checked(table->managed_from_object(array, &managed));
    TensorBase tensor = dlpack::from_managed(managed, if_misaligned(access));
    // The table orders no streams, so what is on a device is asked for again.
    if (tensor.is_cpu()) return tensor;
  }
  const Ref capsule = request_capsule(array);
  if (role_of(array) == TypeRole::CuPyArray) cupy::restore_signs(peek_capsule(capsule.get()));
  return consume_capsule(capsule.get(), access, role_of(array) == TypeRole::JaxArray);
}

Ref share_with_producer(TensorBase tensor, PyObject* like) {
  if (role_of(like) == TypeRole::JaxArray) return share_with_jax(std::move(tensor), like);
  if (role_of(like) == TypeRole::CuPyArray && !tensor.is_cuda()) {
    fail(ErrorKind::Type, "CuPy cannot hold a result on ", tensor.device(),
         ": pass arrays through from_dlpack() to get a Tensor");
  }
  Ref ours = wrap(std::move(tensor));
  const Ref library = library_of(like);
  const Ref from_dlpack = library ? optional_attribute(library.get(), "from_dlpack") : Ref();
  return from_dlpack ? call(from_dlpack.get(), ours.get()) : std::move(ours);
}

}  // namespace opwright::python
