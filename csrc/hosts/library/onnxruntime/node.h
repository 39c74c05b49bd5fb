// One node of a loaded model. Its outputs are the new values of the tensors that the operator
// writes, and then the results that are present.
#pragma once

#include "opwright/hosts/library/onnxruntime/attributes.h"

namespace opwright::library::onnxruntime {

// Raises with a failure's message.
void check(const Api& api, Failure* failure);

// The failure that the exception being handled amounts to.
Failure* current_failure(const Api& api) noexcept;

// Nothing here changes once it is made, so threads share it.
struct Node {
  Node(const Api& functions, bool is_newer, const Export& exported, const OrtKernelInfo* info);

  Failure* compute(OrtKernelContext* context) const noexcept;

  const Api& api;
  bool lends_shapes;
  const Export& callee;
  std::vector<ScalarType> inputs;
  std::vector<ScalarType> outputs;
  NodeArguments arguments;
};

}  // namespace opwright::library::onnxruntime
