// The public name of this header.
#pragma once

#include "opwright/core/device/stream.h"
