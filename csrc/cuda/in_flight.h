// Tensors that queued work still needs, though their owners may have dropped them.
#pragma once

#include "opwright/core/backend.h"

namespace opwright::cuda::detail {

// Holds `tensor` until `stream` has done the work that it has now. Our device memory needs no help.
void keep_alive(const TensorBase& tensor, Stream stream);

// Lets go of the tensors whose work is done.
void release_finished();

}  // namespace opwright::cuda::detail
