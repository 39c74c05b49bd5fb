// Borrows the arrays of any framework, and hands results back in kind.
#pragma once

#include <cstdint>
#include <optional>

#include "opwright/core/tensor_base.h"
#include "opwright/python/ref.h"

namespace opwright::python {

enum class ArrayKind : uint8_t {
  None,  // not an array; a NumPy scalar is not one either
  Ours,
  NumPy,
  Torch,
  DLPack,  // JAX, CuPy, another package's Tensor, or any other producer
};

// Has no side effect, and leaves no error set.
ArrayKind array_kind(PyObject* object) noexcept;

enum class Access : uint8_t {
  Read,
  Write,       // read-only memory is refused
  ReadOrCopy,  // misaligned, byte-swapped and lazily negated or conjugated data are copied
};

// A tensor over the array's own memory, which it keeps alive. What cannot be borrowed faithfully
// throws an Error whose message follows on from "f(): argument 'x' ", such as "is read-only".
// It does not look at autograd: ask `torch_need` first.
TensorBase borrow_array(PyObject* object, ArrayKind kind, Access access);

// As Access::ReadOrCopy for an array. Numbers and nested sequences are built into a new CPU tensor
// of `dtype`, or of the dtype that PyTorch would infer. Messages follow on in the same way.
TensorBase tensor_from_data(PyObject* object, std::optional<ScalarType> dtype);

// `result` as the same kind of array as `like`, sharing its memory.
Ref array_like(TensorBase result, PyObject* like, ArrayKind kind);

// Tells the array's framework that it was written to.
void mark_mutated(PyObject* object, ArrayKind kind);

// Why a call on a PyTorch tensor has to go through PyTorch, and not straight to the kernel.
enum class TorchNeed : uint8_t {
  None,
  Gradient,  // it requires grad, and grad is enabled
  Dispatch,  // it is a subclass, fake, wrapped by functorch, or being traced
};
TorchNeed torch_need(PyObject* torch_tensor);

// While it lives, work on `device` goes to the current stream of the framework that `array` is from
// and, for PyTorch, new tensors there come from its allocator. Make one around any call that has a
// foreign argument off the CPU, with the GIL held.
class FrameworkScope {
 public:
  FrameworkScope(PyObject* array, ArrayKind kind, Device device);
  FrameworkScope(const FrameworkScope&) = delete;
  FrameworkScope& operator=(const FrameworkScope&) = delete;
  ~FrameworkScope();
};

}  // namespace opwright::python
