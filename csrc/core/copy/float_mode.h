#pragma once

#include "opwright/core/platform/float_mode.h"

namespace opwright::cpu {
using DefaultFloatMode = opwright::detail::FloatModeScope;
}  // namespace opwright::cpu
