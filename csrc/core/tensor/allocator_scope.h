#pragma once

#include "opwright/core/call/context.h"
#include "opwright/core/tensor/tensor_base.h"
