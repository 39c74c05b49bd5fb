// Reads an operator's arguments from a node's attributes. python/adapters/onnx/nodes.py writes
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

#include <forward_list>
#include <string>
#include <vector>

#include "opwright/hosts/library/exports.h"
#include "opwright/hosts/library/onnxruntime/abi.h"

namespace opwright::library::onnxruntime {

// A value for each argument, in which those of operands.h stand for the node's inputs.
struct NodeArguments {
  NodeArguments(const Api& api, const OrtKernelInfo* node, const Export& callee,
                size_t input_count);

  std::vector<OpwrightValue> values;
  size_t written_count = 0;  // of tensors, which have the first outputs

  // What the values point into.
  std::forward_list<std::string> texts;
  std::forward_list<std::vector<OpwrightValue>> lists;
};

}  // namespace opwright::library::onnxruntime
