// Pickling and copying of tensors.
//
// A tensor reduces to `_rebuild_tensor(version, header, buffers, checksum)`, where
//   header   = (dtype, layout, device, shape, (scale, zero point, axis), parts)
//   parts    = a (dtype, shape, strides) for each plain tensor that it is made of: its elements,
//              then the indices if it is sparse, or the scales and zero points if it has channels
//   buffers  = the little-endian bytes of each part, which is dense; empty on Meta
//   checksum = the CRC-32 of ascii(header) followed by the buffers
#include <bit>
#include <cmath>
#include <cstring>

#include "opwright/core/numeric/scalar.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/core/tensor/tensor_parts.h"
#include "opwright/python/types/definition.h"
#include "opwright/python/types/duplicate.h"

namespace opwright::python {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int kPickleVersion = 1;

Ref checksum_of(PyObject* header, PyObject* buffers) {
  const Ref crc32 = attribute(import_module("binascii").get(), "crc32");
  const Ref text = own(PyUnicode_AsASCIIString(own(PyObject_ASCII(header)).get()));
  Ref sum = call(crc32.get(), text.get());
  for (Py_ssize_t i = 0; i < PyTuple_Size(buffers); ++i) {
    sum = call(crc32.get(), PyTuple_GetItem(buffers, i), sum.get());
  }
  return sum;
}

class PickleWriter {
 public:
  explicit PickleWriter(const TensorBase& tensor) : tensor_(tensor) {
    if (tensor.is_sparse()) {
      add(tensor.sparse_parts().values);
      add(tensor.sparse_parts().indices);
      return;
    }
    add(tensor.is_quantized() ? integer_view(tensor) : tensor);
    if (tensor.is_quantized()) quantizer_ = tensor.quantizer();
    if (quantizer_.per_channel()) {
      add(quantizer_.scales);
      add(quantizer_.zero_points);
    }
  }

  Ref arguments() const {
    const Ref header = own(Py_BuildValue(
        "(sssO(dLL)O)", to_string(tensor_.dtype()), to_string(tensor_.layout()),
        to_string(tensor_.device()).c_str(), tuple_of(tensor_.sizes()).get(), quantizer_.scale,
        static_cast<long long>(quantizer_.zero_point), static_cast<long long>(quantizer_.axis),
        own(PyList_AsTuple(parts_.get())).get()));
    const Ref buffers = own(PyList_AsTuple(buffers_.get()));
    return own(Py_BuildValue("(iOOO)", kPickleVersion, header.get(), buffers.get(),
                             checksum_of(header.get(), buffers.get()).get()));
  }

 private:
  void add(TensorBase part) {
    if (!part.is_meta()) part = moved_to(part, kCPU);
    if (!part.is_non_overlapping_and_dense()) part = duplicate(part);
    const Ref description =
        own(Py_BuildValue("(sOO)", to_string(part.dtype()), tuple_of(part.sizes()).get(),
                          tuple_of(tidy_strides(part)).get()));
    const Ref bytes = own(PyBytes_FromStringAndSize(static_cast<char*>(part.data_ptr()),
                                                    part.is_meta() ? 0 : part.nbytes()));
    checked(PyList_Append(parts_.get(), description.get()));
    checked(PyList_Append(buffers_.get(), bytes.get()));
  }

  TensorBase tensor_;
  Quantizer quantizer_;
  Ref parts_ = own(PyList_New(0));
  Ref buffers_ = own(PyList_New(0));
};

template <class... Outputs>
void unpack(PyObject* tuple, const char* format, Outputs... outputs) {
  if (!PyTuple_Check(tuple) || !PyArg_ParseTuple(tuple, format, outputs...)) {
    PyErr_Clear();
    fail(ErrorKind::Value, "a field is malformed");
  }
}

Dims read_dims(PyObject* tuple) {
  Dims dims;
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); ++i) {
    long long value = 0;
    unpack(own(PyTuple_GetSlice(tuple, i, i + 1)).get(), "L", &value);
    dims.push_back(value);
  }
  return dims;
}

ScalarType read_dtype(const char* name) {
  const auto dtype = parse_scalar_type(name);
  if (!dtype) fail(ErrorKind::Value, "there is no dtype ", name);
  return *dtype;
}

TensorBase read_part(PyObject* description, PyObject* bytes, bool is_meta) {
  const char* dtype = nullptr;
  PyObject* shape = nullptr;
  PyObject* strides = nullptr;
  unpack(description, "sO!O!", &dtype, &PyTuple_Type, &shape, &PyTuple_Type, &strides);
  // Described on Meta first, so that a false shape allocates nothing.
  TensorBase meta =
      allocate_strided(read_dims(shape), read_dims(strides), read_dtype(dtype), kMeta);
  OPWRIGHT_CHECK(meta.is_non_overlapping_and_dense(), "strides ", meta.strides(), " are not dense");
  const int64_t expected = is_meta ? 0 : meta.nbytes();
  OPWRIGHT_CHECK(PyBytes_Size(bytes) == expected, "shape ", meta.sizes(), " needs ", expected,
                 " bytes, not ", PyBytes_Size(bytes));
  if (is_meta) return meta;
  TensorBase part = allocate_strided(meta.sizes(), meta.strides(), meta.dtype(), kCPU);
  std::memcpy(part.data_ptr(), PyBytes_AsString(bytes), expected);
  return part;
}

void check_index_range(const TensorBase& sparse) {
  const TensorBase& indices = sparse.sparse_parts().indices;
  for (int64_t d = 0; d < indices.size(0); ++d) {
    for (int64_t i = 0; i < indices.size(1); ++i) {
      const int64_t index = indices.data<int64_t>()[d * indices.stride(0) + i * indices.stride(1)];
      OPWRIGHT_CHECK(index >= 0 && index < sparse.size(d), "sparse index ", index,
                     " is outside shape ", sparse.sizes());
    }
  }
}

void check_channel(ScalarType dtype, double scale, int64_t zero_point) {
  OPWRIGHT_CHECK(std::isfinite(scale), "a scale is ", scale);
  int32_t stored = 0;
  Scalar(zero_point).store(underlying_type(dtype), &stored);
}

void check_quantizer(const TensorBase& quantized) {
  const Quantizer& quantizer = quantized.quantizer();
  check_channel(quantized.dtype(), quantizer.scale, quantizer.zero_point);
  for (int64_t i = 0; quantizer.per_channel() && i < quantizer.scales.numel(); ++i) {
    check_channel(quantized.dtype(), quantizer.scales.data<double>()[i],
                  quantizer.zero_points.data<int64_t>()[i]);
  }
}

// Builds the tensor on the host, or on Meta, and reports where it belongs.
class PickleReader {
 public:
  PickleReader(PyObject* header, PyObject* buffers) : buffers_(buffers) {
    const char* dtype = nullptr;
    const char* layout = nullptr;
    const char* device = nullptr;
    PyObject* shape = nullptr;
    long long zero_point = 0;
    long long axis = 0;
    unpack(header, "sssO!(dLL)O!", &dtype, &layout, &device, &PyTuple_Type, &shape,
           &quantizer_.scale, &zero_point, &axis, &PyTuple_Type, &parts_);
    dtype_ = read_dtype(dtype);
    layout_ = layout;
    device_ = Device(device);
    sizes_ = read_dims(shape);
    quantizer_.zero_point = zero_point;
    quantizer_.axis = axis;
  }

  Device device() const { return device_; }

  TensorBase read() {
    TensorBase tensor = next_part();
    if (layout_ == to_string(kSparse)) {
      tensor = make_sparse(sizes_, {next_part(), tensor});
      check_index_range(tensor);
    } else if (is_quantized(dtype_)) {
      if (!is_finished()) {
        quantizer_.scales = next_part();
        quantizer_.zero_points = next_part();
      }
      tensor = make_quantized(tensor, dtype_, quantizer_);
      check_quantizer(tensor);
    }
    OPWRIGHT_CHECK(is_finished() && tensor.dtype() == dtype_ && tensor.sizes() == sizes_ &&
                       layout_ == to_string(tensor.layout()),
                   "its parts do not match its header");
    return tensor;
  }

 private:
  bool is_finished() const {
    return next_ == PyTuple_Size(parts_) && next_ == PyTuple_Size(buffers_);
  }

  TensorBase next_part() {
    const Py_ssize_t index = next_++;
    OPWRIGHT_CHECK(index < PyTuple_Size(parts_) && index < PyTuple_Size(buffers_),
                   "a part is missing");
    return read_part(PyTuple_GetItem(parts_, index), PyTuple_GetItem(buffers_, index),
                     device_.is_meta());
  }

  PyObject* buffers_;
  PyObject* parts_ = nullptr;
  Py_ssize_t next_ = 0;
  ScalarType dtype_;
  std::string_view layout_;
  Device device_;
  Dims sizes_;
  Quantizer quantizer_;
};

std::pair<TensorBase, Device> read_pickle(PyObject* arguments) {
  int version = 0;
  PyObject* header = nullptr;
  PyObject* buffers = nullptr;
  PyObject* checksum = nullptr;
  unpack(own(PyTuple_GetSlice(arguments, 0, 1)).get(), "i", &version);
  OPWRIGHT_CHECK(version == kPickleVersion, "it has format ", version,
                 ", and this release reads format ", kPickleVersion);
  unpack(arguments, "iOO!O", &version, &header, &PyTuple_Type, &buffers, &checksum);
  for (Py_ssize_t i = 0; i < PyTuple_Size(buffers); ++i) {
    OPWRIGHT_CHECK(PyBytes_Check(PyTuple_GetItem(buffers, i)), "its data is not bytes");
  }
  const Ref actual = checksum_of(header, buffers);
  OPWRIGHT_CHECK(checked(PyObject_RichCompareBool(actual.get(), checksum, Py_EQ)) != 0,
                 "its checksum does not match");
  PickleReader reader(header, buffers);
  return {reader.read(), reader.device()};
}

Ref rebuild_tensor(PyObject* /*module*/, PyObject* arguments) {
  std::pair<TensorBase, Device> read;
  try {
    read = read_pickle(arguments);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::OutOfMemory) throw;
    fail(ErrorKind::Value, "corrupt or unsupported tensor pickle: ", error.what());
  }
  return wrap(moved_to(read.first, read.second));
}

Ref reduce_tensor(PyObject* self) {
  expose(unwrap(self), "pickle");
  return reduce_to("_rebuild_tensor", PickleWriter(unwrap(self)).arguments());
}

Ref shallow_copy(PyObject* self) {
  expose(unwrap(self), "copy.copy()");
  return wrap(unwrap(self));
}

Ref deep_copy(PyObject* self, PyObject* /*memo*/) {
  expose(unwrap(self), "copy.deepcopy()");
  return wrap(map_parts(unwrap(self), duplicate, duplicate));
}

PyMethodDef pickle_methods[] = {
    nullary<reduce_tensor>("__reduce__", nullptr),
    nullary<shallow_copy>("__copy__", nullptr),
    unary<deep_copy>("__deepcopy__", nullptr),
    {},
};
PyMethodDef pickle_functions[] = {
    {"_rebuild_tensor", Guarded<rebuild_tensor>::call, METH_VARARGS, nullptr},
    {},
};

}  // namespace

void add_pickling(PyObject* module) {
  add_methods(tensor_type, pickle_methods);
  checked(PyModule_AddFunctions(module, pickle_functions));
}

}  // namespace opwright::python
