# A kernel so small that a call's time is the host's.
- func: doubled(Tensor x) -> Tensor
  tensors:
    x, result: float32[n] contiguous
  dispatch: {CUDA: doubled_cuda}
