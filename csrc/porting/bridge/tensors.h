// PyTorch's tensors as at::Tensor and back, through its public Python interface alone.
#pragma once

#include "opwright/porting/bridge/python.h"

namespace opwright::aten::internal {

// An attribute's name, interned on first use.
class Name {
 public:
  explicit constexpr Name(const char* text) : text_(text) {}

  Ref of(PyObject* object) { return python::own(PyObject_GetAttr(object, interned())); }
  template <class... Objects>
  Ref called_on(PyObject* object, const Objects&... arguments) {
    return python::own(PyObject_CallMethodObjArgs(object, interned(), arguments.get()..., nullptr));
  }

 private:
  PyObject* interned();

  const char* text_;
  PyObject* object_ = nullptr;
};

// Where the elements of one of PyTorch's tensors are, at this moment.
struct Placement {
  explicit Placement(PyObject* object);

  // A tensor that lies there, and holds nothing.
  TensorBase tensor() const;
  bool matches(const TensorBase& tensor) const;
  // Changes the description that every handle shares, and the address of every view of it.
  void apply_to(const TensorBase& tensor) const;

  char* storage = nullptr;  // null where there are no elements, or they are fake or wrapped
  int64_t offset = 0;
  Dims sizes;
  Dims strides;
  opwright::ScalarType dtype{};
  Device device = kCPU;

 private:
  bool read_through_dlpack(PyObject* object);
  void read_attributes(PyObject* object);
};

char* storage_address(PyObject* object);
// Of the object that `before` has described until now.
Placement placement_now(PyObject* object, const TensorBase& before);

// A call as from C++, which no subclass's `__torch_function__` sees.
Ref call_plainly(PyObject* function, PyObject* arguments, PyObject* keywords);

// A view of `base` for PyTorch too, so that autograd and the version count follow it.
Ref view_of(PyObject* base, const TensorBase& view);
// A new object over memory that is not PyTorch's.
Ref lend_to_torch(const Tensor& tensor, Effect effect);

}  // namespace opwright::aten::internal
