// CuPy's current stream and allocator.
#pragma once

#include "opwright/core/stream.h"

namespace opwright::python::cupy {

bool is_imported();
ForeignRuntime& runtime();

}  // namespace opwright::python::cupy
