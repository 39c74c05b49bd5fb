// Hands a call that the parser has matched to PyTorch, by the overload's TorchRoute.
#pragma once

#include "opwright/python/frameworks/torch/needs.h"

namespace opwright::python {

// The arguments go as the parser reads them, in PyTorch's types. While each is converted, `loading`
// is its position. Where there is no route, the error says what to do about the culprit.
Ref hand_to_torch(const Function& function, const Overload& overload, const Arguments& arguments,
                  TorchNeed need, size_t& loading);

bool can_hand_to_torch(const Overload& overload);

// For a call that matches no overload: the one that takes it, if a tracer has put a symbolic float
// or a proxy among its arguments. Otherwise null.
Overload* match_placeholders(const Function& function, Places place, Arguments& arguments);

}  // namespace opwright::python
