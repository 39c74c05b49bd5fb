// The part of the toolkit that every kernel is given. It holds declarations and small templates
// alone, so that it adds little to the time to compile one.
//
// The toolkit's helpers live in `opwright::detail`: a package sees both namespaces, so a `detail`
// in this one would make the name ambiguous.
#pragma once

#include "opwright/toolkit/accessor.h"
#include "opwright/toolkit/dtypes.h"
#include "opwright/toolkit/math.h"
#include "opwright/toolkit/random.h"
#include "opwright/toolkit/tensors.h"
#include "opwright/toolkit/views.h"
