// Hands a call to PyTorch when an argument requires grad, is a subclass, or is being traced.
#pragma once

#include "opwright/python/binding/arguments.h"
#include "opwright/python/frameworks/arrays.h"

namespace opwright::python {

// The call goes, with PyTorch's own values, to the overload's `torch_fallback`. Failing that it
// goes, with its arguments as they were given, to what `<package>.torch` has registered for the
// function; that module is imported if need be. Failing that, the error says what to do about the
// argument at `culprit`.
Ref hand_to_torch(const Function& function, const Overload& overload, const Arguments& arguments,
                  size_t culprit, TorchNeed need);

// For a call that matches no overload: if a tracer has put a symbolic float or a proxy among its
// arguments, `<package>.torch` takes it. Otherwise the result is null.
Ref hand_placeholders_to_torch(const Function& function, const Arguments& arguments);

bool can_hand_to_torch(const Function& function, const Overload& overload,
                       const Arguments& arguments);

}  // namespace opwright::python
