// Hands a call to PyTorch when an argument requires grad, is a subclass, or is being traced.
#pragma once

#include "opwright/python/arrays.h"
#include "opwright/python/binding/arguments.h"

namespace opwright::python {

// What `<package>.torch` has registered for the function, or null. It imports that module if need
// be.
PyObject* registered_redirect(const Function& function);

// Passes the arguments on as they were given, with a method's receiver as `self`.
Ref call_redirect(PyObject* redirect, const Overload& overload, const Arguments& arguments);

// Calls the overload's `torch_fallback` method with the arguments made PyTorch's own. If there is
// none, it raises an error that says what to do about the argument at `culprit`.
Ref fall_back_on_torch(const Function& function, const Overload& overload,
                       const Arguments& arguments, size_t culprit, TorchNeed need);

}  // namespace opwright::python
