// The public name of this header.
#pragma once

#include "opwright/core/platform/isa.h"
