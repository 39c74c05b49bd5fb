// Lets an exporter watch operator calls, and the places where values leave a tensor.
// Everything here needs the GIL, and throws if the exporter refuses what it sees.
#pragma once

#include <Python.h>

#include <span>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python {
class Arguments;
struct Function;
struct Overload;
}  // namespace opwright::python

namespace opwright::python::tracing {

namespace detail {
// A list, or null when there are none. It serves every thread, since traced code may use workers.
inline PyObject* tracers = nullptr;
}  // namespace detail

inline bool active() { return __builtin_expect(detail::tracers != nullptr, 0); }

// Reports a call that has succeeded, before its results are converted. Call only if active().
// `inputs` holds every tensor among the arguments in schema order, those in lists and subscripts
// included.
[[gnu::cold]] void report_call(const Function& function, const Overload& overload,
                               const Arguments& arguments, std::span<const TensorBase> inputs,
                               std::span<const TensorBase> outputs);

// Reports that values or memory are about to be handed out. Call it through `expose`.
[[gnu::cold]] void report_exit(const TensorBase& tensor, const char* route);

// Reports that the size of one axis, or else of all, is about to be read. Call only if active().
[[gnu::cold]] void report_size(const TensorBase& tensor, int64_t axis = -1);

}  // namespace opwright::python::tracing
