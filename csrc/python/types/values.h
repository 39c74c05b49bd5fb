// Dtypes, devices, layouts, memory formats and numbers, to and from Python.
//
// The `is_` and `_kind` functions have no side effect and leave no error set, so they can choose
// among overloads. Each `to_` function takes what its `is_` function accepts, and throws where the
// value is at fault: a dtype that we lack, a malformed device, an integer out of range.
#pragma once

#include <cstdint>

#include "opwright/core/device/device.h"
#include "opwright/core/numeric/scalar.h"
#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/tensor/layout.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// Ours, NumPy's, PyTorch's, JAX's, another package's, the types bool, int, float and complex, and a
// string that names a dtype.
bool is_dtype(PyObject* object) noexcept;
ScalarType to_dtype(PyObject* object);
Ref from_dtype(ScalarType dtype) noexcept;

// Ours, PyTorch's, another package's, an int for that CUDA device, and any string that does not
// name a dtype.
bool is_device(PyObject* object) noexcept;
Device to_device(PyObject* object);
Ref from_device(Device device);

// Ours, PyTorch's and another package's.
bool is_layout(PyObject* object) noexcept;
Layout to_layout(PyObject* object);
Ref from_layout(Layout layout) noexcept;

bool is_memory_format(PyObject* object) noexcept;
MemoryFormat to_memory_format(PyObject* object);
Ref from_memory_format(MemoryFormat format) noexcept;

// A NumPy scalar counts as its Python kind. Anything else with __index__, arrays apart, is an Int.
enum class NumberKind : uint8_t { None, Bool, Int, Float, Complex };
NumberKind number_kind(PyObject* object) noexcept;

// Takes any number. An integer beyond 64 bits becomes a float.
Scalar to_scalar(PyObject* object);
Ref from_scalar(const Scalar& value);

}  // namespace opwright::python
