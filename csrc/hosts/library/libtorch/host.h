// libtorch as a host, through its stable C shim.
#pragma once

#include "opwright/hosts/library/exports.h"
#include "opwright/hosts/libtorch_shim.h"

namespace opwright::library::libtorch {

using namespace ::opwright::libtorch;

// Registers the operators that PyTorch does not have yet, once. Raises if there is no libtorch.
void register_operators(const Library& library);

// The same as the library is loaded, when a process with no libtorch is no fault.
bool register_if_loaded(const Library& library) noexcept;

void call(const Export& callee, uint64_t* stack);

template <const Export& callee>
void kernel(uint64_t* stack, uint64_t /*arguments*/, uint64_t /*results*/) {
  call(callee, stack);
}

}  // namespace opwright::library::libtorch
