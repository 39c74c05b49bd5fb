// The package's generated Python, `_adapters`, which tells each framework about its operators.
#pragma once

#include <string_view>

#include "opwright/python/binding/function.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// Empty for an extension that was installed without it.
Ref import_adapters();

// The function that an adapter means by this name. There must be one.
Function& function_named(std::string_view name);

}  // namespace opwright::python
