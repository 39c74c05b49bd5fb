// The public name of this header.
#pragma once

#include "opwright/core/numeric/visit.h"
