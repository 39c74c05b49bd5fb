// Hands a call to the package's JAX adapter, when an argument has no memory of its own to borrow.
#pragma once

#include "opwright/python/binding/arguments.h"

namespace opwright::python::jax {

// For a call that has failed before its kernel. If an argument is a tracer, a symbolic size, a key
// or an array on several devices, this clears any Python error and gives what the adapter makes of
// the call. Otherwise it gives nothing.
[[gnu::cold]] Ref redirect(const Function& function, Places place, Arguments& arguments,
                           bool is_unmatched);

// Whether this thread is recording a graph, as `jit` and `scan` do.
bool is_tracing();

}  // namespace opwright::python::jax
