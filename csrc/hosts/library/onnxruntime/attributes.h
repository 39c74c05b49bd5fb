// Reads an operator's arguments from a node's attributes. python/adapters/common/nodes.py writes
// them.
//
// An attribute has its argument's name. It is ONNX's own int, float, list of either or, for a plain
// `str`, string. Any other string spells a value:
//
//   None   True   False   -3   1e-06   (1.5, -2.0)   "text"   float16   [value, ...]   input
//
// where a pair is a complex number, and `input` is the node's next input. An argument with no
// attribute has its default, but a tensor is the next input. Saved models hold all this for good.
#pragma once

#include <string>
#include <vector>

#include "opwright/hosts/library/exports.h"
#include "opwright/hosts/library/onnxruntime/abi.h"

namespace opwright::library::onnxruntime {

// A value, but that a string or a list holds its contents here.
struct Term {
  OpwrightValue value{};
  bool is_input = false;
  std::string text{};
  std::vector<Term> items{};
};

Term read_argument(const Api& api, const OrtKernelInfo* node, const Parameter& parameter);

}  // namespace opwright::library::onnxruntime
