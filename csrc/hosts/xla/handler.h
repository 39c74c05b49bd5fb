// The one XLA handler, which runs any operator of a table.
#pragma once

#include "opwright/hosts/table.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

// XLA may record a `CapturedCuda` call in a CUDA graph, so it is for those that only launch.
enum class Platform : uint8_t { Cpu, Cuda, CapturedCuda };

Failure* handle(const OpwrightTable& table, Platform platform, const CallFrame& frame) noexcept;

}  // namespace opwright::xla
