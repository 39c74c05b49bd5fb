// PyTorch's private names for making tensors.
#pragma once

#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// Each is null where PyTorch lacks it.
struct MemoryApi {
  PyObject* tensors_from_handles;  // takes over the stable C interface's, in capsules
};

inline const MemoryApi& memory_api() {
  static MemoryApi found{};
  if (found.tensors_from_handles == nullptr) {
    const Ref module = imported_module("torch._C._aoti");
    if (module)
      found = {
          optional_attribute(module.get(), "alloc_tensors_by_stealing_from_void_ptrs").release()};
  }
  return found;
}

struct CudaApi {
  PyObject* empty_strided;
  PyObject* current_raw_stream;
};
inline const CudaApi& cuda_api() {
  static CudaApi found{};
  if (found.empty_strided == nullptr) {
    found = {
        optional_attribute(imported_module("torch._C._dynamo.guards").get(), "_empty_strided_cuda")
            .release(),
        optional_attribute(imported_module("torch._C").get(), "_cuda_getCurrentRawStream")
            .release()};
  }
  return found;
}

}  // namespace opwright::python::torch
