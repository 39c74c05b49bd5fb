// In a project of Opwright's own, the threads are its own and the schema makes the bindings.
#pragma once

#include "opwright/core/parallel.h"

namespace opwright::aten {

using opwright::get_num_threads;
using opwright::parallel_for;

}  // namespace opwright::aten

#define OPWRIGHT_ATEN_BINDING(...)                                                     \
  static_assert(false,                                                                 \
                "Opwright generates the bindings: remove this block, and declare its " \
                "operators in native_functions.yaml");                                 \
  void opwright_aten_binding()
#define TORCH_LIBRARY OPWRIGHT_ATEN_BINDING
#define TORCH_LIBRARY_FRAGMENT OPWRIGHT_ATEN_BINDING
#define TORCH_LIBRARY_IMPL OPWRIGHT_ATEN_BINDING
