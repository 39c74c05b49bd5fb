#include "opwright/python/frameworks/numpy/arrays.h"

#include <bit>

#include "opwright/python/exchange/loans.h"
#include "opwright/python/exchange/owner.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/types/tensor_object.h"

namespace opwright::python::numpy {
namespace {

// The leading fields of NumPy's structures, which are the same in its versions 1 and 2. Reading
// them is four times as quick as the buffer protocol, and works for ml_dtypes too.
struct Descriptor {
  PyObject base;
  PyTypeObject* scalar_type;
  char kind;
  char letter;
  char byte_order;
  char unused;
  int number;
};

struct Array {
  PyObject base;
  char* data;
  int ndim;
  const int64_t* shape;
  const int64_t* strides;  // in bytes
  PyObject* owner;
  Descriptor* descriptor;
  unsigned flags;
};

static_assert(sizeof(Py_ssize_t) == sizeof(int64_t) && sizeof(long) == sizeof(int64_t));

constexpr unsigned kWriteable = 0x400;
constexpr unsigned kWarnOnWrite = 1U << 31;  // set on the results of broadcast_arrays
constexpr char kSwapped = std::endian::native == std::endian::little ? '>' : '<';

// By type number.
constexpr std::optional<ScalarType> kBuiltinTypes[] = {
    kBool,   kInt8,  kUInt8,  kInt16,   kUInt16,  kInt32, kUInt32,    kInt64,
    kUInt64, kInt64, kUInt64, kFloat32, kFloat64, {},     kComplex64, kComplex128,
    {},      {},     {},      {},       {},       {},     {},         kFloat16};

// For each of our dtypes, once it has been met. These are never released.
Descriptor* known_descriptors[kScalarTypeCount] = {};

bool is_from_ml_dtypes(ScalarType dtype) {
  return dtype == kBFloat16 ||
         (is_floating_point(dtype) && element_size(dtype) == 1 && dtype != kFloat4_e2m1fn_x2);
}

Ref make_descriptor(PyObject* like) {
  return call(attribute(import_module("numpy").get(), "dtype").get(), like);
}

Ref scalar_type_for(ScalarType dtype) {
  if (!is_from_ml_dtypes(dtype)) {
    if (!is_castable(dtype)) fail(ErrorKind::Type, "NumPy cannot hold ", dtype);
    return from_text(to_string(dtype));
  }
  const Ref module(PyImport_ImportModule("ml_dtypes"));
  if (module) return attribute(module.get(), to_string(dtype));
  if (PyErr_ExceptionMatches(PyExc_ImportError) == 0) throw PythonError{};
  PyErr_Clear();
  fail(ErrorKind::Type, "NumPy cannot hold ", dtype, " without ml_dtypes: install it, or pass ",
       "arrays through from_dlpack() to get a Tensor");
}

Descriptor* descriptor_for(ScalarType dtype) {
  Descriptor*& known = known_descriptors[static_cast<size_t>(dtype)];
  if (known == nullptr) {
    known = reinterpret_cast<Descriptor*>(make_descriptor(scalar_type_for(dtype).get()).release());
  }
  return known;
}

[[gnu::noinline]] std::optional<ScalarType> extension_dtype(PyTypeObject* scalar_type) {
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    const Descriptor* known = known_descriptors[i];
    if (known != nullptr && known->scalar_type == scalar_type) return static_cast<ScalarType>(i);
  }
  const auto dtype = parse_scalar_type(to_text(own(PyType_GetName(scalar_type)).get()));
  const bool is_known = dtype && is_from_ml_dtypes(*dtype) && imported_module("ml_dtypes") &&
                        descriptor_for(*dtype)->scalar_type == scalar_type;
  return is_known ? dtype : std::nullopt;
}

std::optional<ScalarType> dtype_of(const Descriptor& descriptor) {
  const auto number = static_cast<size_t>(descriptor.number);
  if (number < std::size(kBuiltinTypes)) return kBuiltinTypes[number];
  return extension_dtype(descriptor.scalar_type);
}

[[gnu::noinline]] ScalarType unusual_dtype_of(const Array& array) {
  if (const std::optional<ScalarType> dtype = dtype_of(*array.descriptor)) return *dtype;
  fail(ErrorKind::Type, "has the unsupported dtype ", str_of(&array.descriptor->base));
}

ScalarType dtype_of_array(const Array& array) {
  const auto number = static_cast<size_t>(array.descriptor->number);
  const bool is_usual = number < std::size(kBuiltinTypes) && kBuiltinTypes[number];
  return is_usual ? *kBuiltinTypes[number] : unusual_dtype_of(array);
}

[[gnu::cold, gnu::noinline]] bool is_misaligned(const Array& array, ScalarType dtype) {
  int64_t excess = reinterpret_cast<intptr_t>(array.data) & (element_alignment(dtype) - 1);
  for (int d = 0; d < array.ndim; ++d) {
    if (array.shape[d] == 0) return false;
    if (array.shape[d] != 1) excess |= array.strides[d] & (element_size(dtype) - 1);
  }
  return excess != 0;
}

[[gnu::cold, gnu::noinline]] TensorBase borrow_native_copy(PyObject* array, ScalarType dtype) {
  // Through the base class, since a subclass may have its own idea of `astype`.
  const Ref astype = attribute(attribute(import_module("numpy").get(), "ndarray").get(), "astype");
  const Ref copy = own(PyObject_CallFunction(astype.get(), "OOssO", array, descriptor_for(dtype),
                                             "K", "equiv", Py_False));
  return borrow(copy.get(), Access::Read);
}

// The entries of NumPy's C table that make an array over existing memory.
struct Constructor {
  PyTypeObject* type;
  PyObject* (*create)(PyTypeObject*, Descriptor* stolen, int ndim, const int64_t* shape,
                      const int64_t* strides, void* data, int flags, PyObject* prototype);
  int (*set_owner)(PyObject* array, PyObject* stolen);
};

const Constructor& constructor() {
  // Not an initialiser: importing can release the GIL, and a second thread would then deadlock.
  static Constructor loaded{};
  if (loaded.type != nullptr) return loaded;
  const Ref implementation =
      attribute(attribute(import_module("numpy").get(), "empty").get(), "__self__");
  const Ref capsule = attribute(implementation.get(), "_ARRAY_API");
  auto** table = static_cast<void**>(PyCapsule_GetPointer(capsule.get(), nullptr));
  if (table == nullptr) throw PythonError{};
  loaded = {static_cast<PyTypeObject*>(table[2]),
            reinterpret_cast<decltype(loaded.create)>(table[94]),
            reinterpret_cast<decltype(loaded.set_owner)>(table[282])};
  return loaded;
}

}  // namespace

[[gnu::flatten]] TensorBase borrow(PyObject* object, Access access) {
  const Array& array = *reinterpret_cast<Array*>(object);
  const ScalarType dtype = dtype_of_array(array);
  const auto rank = static_cast<size_t>(array.ndim);
  const int64_t size = element_size(dtype);
  const int shift = __builtin_ctzll(size);
  int64_t strides[kMaxDims];
  int64_t all_bits = reinterpret_cast<intptr_t>(array.data);
  for (size_t d = 0; d < rank; ++d) {
    all_bits |= array.strides[d];
    strides[d] = array.strides[d] >> shift;
  }

  const bool is_swapped = array.descriptor->byte_order == kSwapped;
  if (is_swapped || ((all_bits & (size - 1)) != 0 && is_misaligned(array, dtype))) {
    OPWRIGHT_CHECK(access == Access::ReadOrCopy,
                   is_swapped ? "is not in native byte order" : "is misaligned",
                   ": pass array.astype('", dtype, "')");
    return borrow_native_copy(object, dtype);
  }
  return begin_loan({.owner = object,
                     .release = release_owner,
                     .data = array.data,
                     .device = kCPU,
                     .dtype = dtype,
                     .read_only = (array.flags & (kWriteable | kWarnOnWrite)) != kWriteable,
                     .sizes = {array.shape, rank},
                     .strides = {strides, rank}});
}

Ref share_tensor(TensorBase tensor) {
  if (tensor.is_sparse()) fail(ErrorKind::Type, "NumPy cannot hold a sparse tensor");
  Descriptor* descriptor = descriptor_for(tensor.dtype());
  const Constructor& make = constructor();
  int64_t strides[kMaxDims];
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    strides[d] = tensor.strides()[d] * tensor.element_size();
  }

  // Given no address, as an empty tensor may have, NumPy would allocate.
  void* data = tensor.data_ptr() != nullptr ? tensor.data_ptr() : descriptor;
  Py_INCREF(&descriptor->base);
  Ref array =
      own(make.create(make.type, descriptor, static_cast<int>(tensor.dim()), tensor.sizes().data(),
                      strides, data, tensor.is_read_only() ? 0 : kWriteable, nullptr));
  checked(make.set_owner(array.get(), wrap(std::move(tensor)).release()));
  return array;
}

ScalarType to_dtype(PyObject* like) {
  const Ref object = role_of(like) == TypeRole::NumPyDtype ? share(like) : make_descriptor(like);
  const Descriptor& descriptor = *reinterpret_cast<Descriptor*>(object.get());
  const std::optional<ScalarType> dtype = dtype_of(descriptor);
  if (!dtype || descriptor.byte_order == kSwapped) {
    fail(ErrorKind::Type, "NumPy's dtype ", str_of(object.get()), " is not supported");
  }
  return *dtype;
}

std::optional<ScalarType> dtype_of_scalar(PyObject* scalar) {
  const Ref descriptor = attribute(scalar, "dtype");
  if (role_of(descriptor.get()) != TypeRole::NumPyDtype) return std::nullopt;
  return dtype_of(*reinterpret_cast<Descriptor*>(descriptor.get()));
}

}  // namespace opwright::python::numpy
