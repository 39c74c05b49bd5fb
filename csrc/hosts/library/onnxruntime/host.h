// ONNX Runtime as a host, to which the library is one of custom operators.
#pragma once

#include "opwright/hosts/library/exports.h"
#include "opwright/hosts/library/onnxruntime/abi.h"

namespace opwright::library::onnxruntime {

// What `RegisterCustomOps` does.
Failure* register_domain(const Library& library, OrtSessionOptions* options,
                         const ApiBase& base) noexcept;

}  // namespace opwright::library::onnxruntime
