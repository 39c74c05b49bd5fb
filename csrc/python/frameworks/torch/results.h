// Results for PyTorch: tensors like its own, over a storage that it can resize and track.
#pragma once

#include "opwright/core/call/context.h"
#include "opwright/core/tensor/tensor_base.h"
#include "opwright/python/interpreter/ref.h"

namespace opwright::python::torch {

// While one exists, this thread's new tensors are PyTorch's from the start. Make it with the GIL.
class ResultScope {
 public:
  enum class Reach : bool {
    Cpu,
    CpuAndCuda,  // for a call that PyTorch hosts
  };

  explicit ResultScope(Reach reach = Reach::Cpu);

 private:
  opwright::detail::AllocatorScope scope_;
};

// A tensor that was made in a `ResultScope` becomes PyTorch's if nothing else refers to its memory,
// and a view of an argument shares its storage. Any other memory is lent through DLPack.
Ref share_tensor(TensorBase tensor);

}  // namespace opwright::python::torch
