// What the bindings need from the bridge, declared without Python's headers. It needs the GIL.
#pragma once

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

// Sets Python's exception from the one that is being handled.
void raise_in_python() noexcept;

// These take and give a `PyObject*`, and fail with a c10::Error.
std::optional<Value> load_argument(void* object, Value::Kind wanted);
void* cast_result(const Value& value);

}  // namespace opwright::aten::internal
