// Borrows the arrays of any framework, and hands results back in kind.
#pragma once

#include <cstdint>
#include <optional>

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/types/tensor_object.h"

namespace opwright::python {

enum class ArrayKind : uint8_t {
  None,  // not an array; a NumPy scalar is not one either
  Ours,
  NumPy,
  MaskedNumPy,  // matches a Tensor parameter, so that its refusal can say why
  Torch,
  DLPack,  // JAX, CuPy, another package's Tensor, or any other producer
};

namespace detail {
// A call asks about each array twice, and its arrays are mostly of one type.
struct KnownArrayType {
  PyObject* type = nullptr;  // owned
  ArrayKind kind = ArrayKind::None;
};
inline KnownArrayType last_array;

ArrayKind find_array_kind(PyObject* object) noexcept;
}  // namespace detail

// Has no side effect, and leaves no error set.
inline ArrayKind array_kind(PyObject* object) noexcept {
  if (as_object(Py_TYPE(object)) == detail::last_array.type) return detail::last_array.kind;
  return is_tensor(object) ? ArrayKind::Ours : detail::find_array_kind(object);
}

enum class Access : uint8_t {
  Read,
  Write,       // read-only memory is refused
  ReadOrCopy,  // misaligned, byte-swapped and lazily negated or conjugated data are copied
};

// A tensor over the array's own memory, which it keeps alive. What cannot be borrowed faithfully
// throws an Error whose message follows on from "f(): argument 'x' ", such as "is read-only".
// It does not look at autograd: ask `torch_need` first.
TensorBase borrow_array(PyObject* object, ArrayKind kind, Access access);

// The same for a call that orders the streams of PyTorch and CuPy itself. Ours does not wait.
TensorBase borrow_argument(PyObject* object, ArrayKind kind, Access access);

// As `borrow_array`, where no call can be handed to PyTorch, so a tensor that needs its gradient is
// refused.
TensorBase borrow_untracked(PyObject* object, ArrayKind kind, Access access);

// As Access::ReadOrCopy for an array. Numbers and nested sequences are built into a new CPU tensor
// of `dtype`, or of the dtype that PyTorch would infer. Messages follow on in the same way.
TensorBase tensor_from_data(PyObject* object, std::optional<ScalarType> dtype);

// `result` as the same kind of array as `like`, sharing its memory. PyTorch needs no `like`.
Ref array_like(TensorBase result, PyObject* like, ArrayKind kind);

// Tells the array's framework that it was written to.
void mark_mutated(PyObject* object, ArrayKind kind);

// How borrowing refuses a PyTorch tensor that PyTorch itself can work on: one that is sparse,
// quantized, on Meta or inside a functorch transform. The call is then handed to PyTorch.
struct NotPlainTorchTensor : Error {
  using Error::Error;
};
// The same for one that is lazily negated or conjugated, which keeps this refusal unless the
// operator is registered.
struct LazyTorchTensor : NotPlainTorchTensor {
  using NotPlainTorchTensor::NotPlainTorchTensor;
};

}  // namespace opwright::python
