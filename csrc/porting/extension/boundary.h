// What the bindings need from the bridge, declared without Python's headers. It needs the GIL.
#pragma once

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

// Sets Python's exception from the one that is being handled.
void raise_in_python() noexcept;

// For a value that has ended its call. Any tensor of it that C++ still holds is from now on checked
// against what Python may have done to it.
void mark_kept(const Value& value);

// These take and give a `PyObject*`, and fail with a c10::Error.
std::optional<Value> load_argument(void* object, Value::Kind wanted);
void* cast_result(const Value& value);

}  // namespace opwright::aten::internal
