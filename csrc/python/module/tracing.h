// Lets an exporter watch operator calls, and the places where values leave a tensor.
// Everything here needs the GIL, and throws if the exporter refuses what it sees.
#pragma once

#include <Python.h>

#include <span>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python::tracing {

namespace detail {
// A list, or null when there are none. It serves every thread, since traced code may use workers.
inline PyObject* tracers = nullptr;
}  // namespace detail

inline bool active() { return __builtin_expect(detail::tracers != nullptr, 0); }

// Reports a call that has succeeded, before its results are converted. Call only if active().
// `inputs` holds every tensor among the arguments in schema order, those in lists and subscripts
// included. `onnx` is the entry's key of that name, or null.
[[gnu::cold]] void report_call(const char* name, const char* onnx,
                               std::span<const TensorBase> inputs,
                               std::span<const TensorBase> outputs);

// Reports that values or memory are about to be handed out. Call it through `expose`.
[[gnu::cold]] void report_exit(const TensorBase& tensor, const char* route);

}  // namespace opwright::python::tracing
