// Included before the toolkit's views, it has each of them leave a traced tensor to PyTorch.
#pragma once

#include "opwright/porting/stubs/stub.h"

#define OPWRIGHT_UNLESS_TRACED(name, ...)     \
  static internal::Stub stub("torch:" #name); \
  if (internal::is_traced(*this)) return stub({*this, __VA_ARGS__}).as<Tensor>()
