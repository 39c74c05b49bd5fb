// Builds tensors from Python numbers and nested sequences.
#include <cstring>

#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/python/frameworks/arrays.h"
#include "opwright/python/frameworks/numpy/arrays.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/types/duplicate.h"
#include "opwright/python/types/tensor_object.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

// Bool, integer, float, complex.
int tier(ScalarType dtype) {
  return is_complex(dtype) ? 3 : is_floating_point(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

// The dtype for a mixture of the two, by PyTorch's rules.
ScalarType promote(ScalarType a, ScalarType b) {
  if (a == b) return a;
  if (tier(a) < tier(b) || (tier(a) == tier(b) && element_size(a) < element_size(b))) {
    std::swap(a, b);
  }
  if (is_complex(a)) return b == kFloat64 ? kComplex128 : a;
  if (tier(a) != tier(b)) return a;
  if (is_floating_point(a)) return element_size(a) == element_size(b) ? kFloat32 : a;
  if (category(a) == category(b)) return a;
  if (category(a) == ScalarCategory::Signed && element_size(a) > element_size(b)) return a;
  return element_size(a) == 1 ? kInt16 : element_size(a) == 2 ? kInt32 : kInt64;
}

ScalarType dtype_of_number(PyObject* number, NumberKind kind) {
  if (is_numpy_scalar(role_of(number))) {
    if (const auto dtype = numpy::dtype_of_scalar(number)) return *dtype;
  }
  if (kind == NumberKind::Float) return kFloat32;
  return kind == NumberKind::Int ? kInt64 : kind == NumberKind::Bool ? kBool : kComplex64;
}

bool is_text(PyObject* object) { return PyUnicode_Check(object) || PyBytes_Check(object); }

bool is_nested(PyObject* object) {
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) return true;
  return PySequence_Check(object) != 0 && !is_text(object) &&
         number_kind(object) == NumberKind::None && array_kind(object) == ArrayKind::None;
}

int64_t length(PyObject* sequence) {
  const Py_ssize_t size = PySequence_Size(sequence);
  if (size < 0) throw PythonError{};
  return size;
}

TensorBase borrow_element(PyObject* array) {
  const ArrayKind kind = array_kind(array);
  if (kind == ArrayKind::None) {
    fail(ErrorKind::Type, is_text(array) ? "holds a string (" : "holds an object (",
         type_name(array), "), where only numbers, arrays and sequences of them can be converted");
  }
  TensorBase tensor = borrow_untracked(array, kind, Access::ReadOrCopy);
  expose(tensor, "use as an element of data");
  if (tensor.is_sparse() || !is_castable(tensor.dtype())) {
    fail(ErrorKind::Type, "holds a ", tensor.layout(), " tensor of ", tensor.dtype(),
         ", whose elements cannot be converted");
  }
  return tensor;
}

// Visits the numbers and arrays in nested sequences in row-major order, and checks their shape.
// Converting one can run any Python code, so nothing read earlier is trusted to have stayed true.
class DataWalker {
 public:
  explicit DataWalker(PyObject* data) : data_(data) { measure(data); }

  IntSpan shape() const { return shape_; }

  template <class Visitor>
  void walk(Visitor& visitor) {
    walk(data_, 0, visitor);
  }

 private:
  // The shape, going by the first element at each depth.
  void measure(PyObject* object) {
    if (number_kind(object) != NumberKind::None) return;
    if (!is_nested(object)) {
      const TensorBase array = borrow_element(object);
      for (const int64_t size : array.sizes()) shape_.push_back(size);
    } else {
      enter(object, shape_.size());
      shape_.push_back(length(object));
      if (shape_.back() > 0) measure(own(PySequence_GetItem(object, 0)).get());
    }
    OPWRIGHT_CHECK(shape_.size() <= kMaxDims, "has more than ", kMaxDims, " dimensions");
  }

  void enter(PyObject* sequence, size_t depth) {
    for (size_t d = 0; d < depth; ++d) OPWRIGHT_CHECK(path_[d] != sequence, "contains itself");
    OPWRIGHT_CHECK(depth < kMaxDims, "is nested more than ", kMaxDims, " dimensions deep");
    path_[depth] = sequence;
  }

  [[noreturn]] void fail_ragged(size_t depth, const std::string& found) const {
    fail(ErrorKind::Value, "is ragged: expected ",
         depth < shape_.size() ? concat("a sequence of length ", shape_[depth]) : "a number",
         " at dimension ", depth, ", but found ", found);
  }

  template <class Visitor>
  void walk(PyObject* object, size_t depth, Visitor& visitor) {
    if (const NumberKind kind = number_kind(object); kind != NumberKind::None) {
      if (depth != shape_.size()) fail_ragged(depth, "a number");
      visitor.number(object, kind);
    } else if (is_nested(object)) {
      walk_sequence(object, depth, visitor);
    } else {
      const TensorBase array = borrow_element(object);
      if (array.sizes() != IntSpan(shape().subspan(depth))) {
        fail_ragged(depth, concat("an array of shape ", array.sizes()));
      }
      visitor.array(array);
    }
  }

  template <class Visitor>
  void walk_sequence(PyObject* sequence, size_t depth, Visitor& visitor) {
    enter(sequence, depth);
    const int64_t size = length(sequence);
    if (depth == shape_.size() || size != shape_[depth]) {
      fail_ragged(depth, concat("a sequence of length ", size));
    }
    checked(PyErr_CheckSignals());
    const bool is_row = depth + 1 == shape_.size();
    const bool is_stable_list = kHasGil && PyList_CheckExact(sequence);
    const auto borrow_item = is_stable_list                 ? PyList_GetItem
                             : PyTuple_CheckExact(sequence) ? PyTuple_GetItem
                                                            : nullptr;
    for (int64_t i = 0; i < size; ++i) {
      PyObject* item = borrow_item != nullptr ? borrow_item(sequence, i) : nullptr;
      if (item == nullptr) {
        PyErr_Clear();
        walk(own(PySequence_GetItem(sequence, i)).get(), depth + 1, visitor);
      } else if (is_row && PyFloat_CheckExact(item)) {
        visitor.real(item);
      } else {
        walk(share(item).get(), depth + 1, visitor);
      }
    }
  }

  PyObject* data_;
  Dims shape_;
  PyObject* path_[kMaxDims] = {};
};

struct DtypeFinder {
  std::optional<ScalarType> dtype;

  void add(ScalarType next) { dtype = dtype ? promote(*dtype, next) : next; }
  void real(PyObject* /*number*/) {
    if (dtype != kFloat32) add(kFloat32);
  }
  void number(PyObject* number, NumberKind kind) { add(dtype_of_number(number, kind)); }
  void array(const TensorBase& tensor) { add(tensor.dtype()); }
};

class ElementWriter {
 public:
  explicit ElementWriter(const TensorBase& tensor)
      : dtype_(tensor.dtype()),
        size_(tensor.element_size()),
        next_(static_cast<char*>(tensor.data_ptr())) {}

  void real(PyObject* number) {
    const double value = PyFloat_AsDouble(number);
    if (dtype_ == kFloat32) {
      *reinterpret_cast<float*>(advance(1)) = static_cast<float>(value);
    } else {
      store(value);
    }
  }

  void number(PyObject* number, NumberKind /*kind*/) { store(to_scalar(number)); }

  void array(const TensorBase& tensor) {
    TensorBase source = moved_to(tensor, kCPU);
    if (source.numel() == 0) return;
    if (!source.is_contiguous()) source = contiguous_host_copy(source);
    const char* data = static_cast<char*>(source.data_ptr());
    if (source.dtype() == dtype_) {
      std::memcpy(advance(source.numel()), data, source.nbytes());
      return;
    }
    for (int64_t i = 0; i < source.numel(); ++i) {
      store(Scalar::load(source.dtype(), data + i * source.element_size()));
    }
  }

 private:
  char* advance(int64_t count) { return std::exchange(next_, next_ + count * size_); }

  void store(const Scalar& value) {
    try {
      value.store(dtype_, advance(1));
    } catch (const Error& error) {
      fail(error.kind(), "cannot be converted: ", error.what());
    }
  }

  ScalarType dtype_;
  int64_t size_;
  char* next_;
};

}  // namespace

TensorBase tensor_from_data(PyObject* object, std::optional<ScalarType> dtype) {
  if (const ArrayKind kind = array_kind(object); kind != ArrayKind::None) {
    return borrow_array(object, kind, Access::ReadOrCopy);
  }
  if (dtype && !is_castable(*dtype)) fail(ErrorKind::Type, "cannot be converted to ", *dtype);
  DataWalker walker(object);
  // Allocating comes first, so that lists too large for memory fail before they are walked.
  TensorBase tensor = allocate_tensor(walker.shape(), dtype.value_or(kFloat32));
  if (!dtype) {
    DtypeFinder finder;
    walker.walk(finder);
    if (finder.dtype && finder.dtype != kFloat32) {
      tensor = allocate_tensor(walker.shape(), *finder.dtype);
    }
  }
  ElementWriter writer(tensor);
  walker.walk(writer);
  return tensor;
}

}  // namespace opwright::python
