// Lets an exporter watch operator calls, and the places where values leave a tensor.
// Everything here needs the GIL. A false result means that a Python exception is set.
#pragma once

#include <Python.h>

#include <span>

#include "opwright/core/tensor_base.h"

namespace opwright::python::tracing {

namespace detail {
// A list, or null when there are none. It serves every thread, since traced code may use workers.
inline PyObject* tracers = nullptr;

[[gnu::cold]] bool report_exit(const TensorBase& tensor, const char* route);
}  // namespace detail

inline bool active() { return __builtin_expect(detail::tracers != nullptr, 0); }

// Reports a call that has succeeded, before its results are converted. Call only if active().
// `inputs` holds every tensor among the arguments in schema order, those in lists and subscripts
// included. `onnx` is the entry's key of that name, or null.
[[gnu::cold, nodiscard]] bool report_call(const char* name, const char* onnx,
                                          std::span<const TensorBase> inputs,
                                          std::span<const TensorBase> outputs);

// Asks whether the values or the memory of `tensor` may be handed out, by a route such as "item()".
[[nodiscard]] inline bool may_expose(const TensorBase& tensor, const char* route) {
  return !active() || detail::report_exit(tensor, route);
}

}  // namespace opwright::python::tracing
