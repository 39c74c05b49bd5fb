// Decides whether a call on PyTorch's tensors may go straight to the kernel: only if nobody could
// tell.
#pragma once

#include "opwright/python/binding/arguments.h"

namespace opwright::python {

struct TorchNeed {
  enum class Kind : uint8_t {
    None,
    Watched,   // a mode, the profiler, autocast or a user's rule should see the call
    OnlyGrad,  // an exact Tensor requires grad, and nothing else is going on
    Gradient,  // a tensor requires grad or has a tangent, among other things
    Dispatch,  // a tensor is a subclass, fake or wrapped, or the call is being traced
  };

  Kind kind = Kind::None;
  size_t culprit = 0;  // the parameter to blame
};

TorchNeed torch_need(const Function& function, const Overload& overload,
                     const Arguments& arguments);

// Whether all the arrays of a call that needs `OnlyGrad` can be borrowed as they are.
[[gnu::cold]] bool has_only_plain_tensors(const Overload& overload, const Arguments& arguments);

// Whether PyTorch could make a call that does not need it, with the same outcome.
[[gnu::cold]] bool is_same_through_torch(const Overload& overload, const Arguments& arguments);

}  // namespace opwright::python
