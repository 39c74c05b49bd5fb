// PyTorch's current stream and allocator.
#pragma once

#include "opwright/core/device/stream.h"

namespace opwright::python::torch {

ForeignRuntime& runtime();

}  // namespace opwright::python::torch
