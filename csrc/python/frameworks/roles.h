// What a Python type is to us, found without importing any framework.
#pragma once

#include <cstdint>

#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

enum class TypeRole : uint8_t {
  Other,
  NumPyArray,
  MaskedArray,
  TorchTensor,  // exactly Tensor or Parameter
  TorchSubclass,
  JaxArray,
  CuPyArray,
  Producer,    // anything else with __dlpack__
  BoolScalar,  // NumPy's, and those of ml_dtypes
  IntScalar,
  FloatScalar,
  ComplexScalar,
  NumPyDtype,
  NumPyGenerator,
  TorchGenerator,
  Dtype,  // these four are PyTorch's or any Opwright package's, and print as their name
  Device,
  Layout,
  MemoryFormat,
};

// The class attribute by which Opwright packages know each other's dtypes and devices.
inline constexpr char kPackageMarker[] = "_opwright_";

TypeRole role_of_type(PyTypeObject* type) noexcept;
inline TypeRole role_of(PyObject* object) noexcept { return role_of_type(Py_TYPE(object)); }

inline bool is_numpy_scalar(TypeRole role) {
  return role >= TypeRole::BoolScalar && role <= TypeRole::ComplexScalar;
}

}  // namespace opwright::python
