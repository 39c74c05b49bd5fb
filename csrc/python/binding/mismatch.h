// Says why no overload took a call.
#pragma once

#include <string>

#include "opwright/python/binding/arguments.h"

namespace opwright::python {

// The first fault of the overload that has the fewest, then the signatures at this place.
std::string explain_mismatch(const Function& function, Places place, Arguments& arguments);

}  // namespace opwright::python
