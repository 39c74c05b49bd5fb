- func: left(Tensor x, Tensor gamma) -> Tensor
  dispatch: {CPU: left_cpu, CUDA: left_cuda}
- func: right(Tensor x, Tensor gamma) -> Tensor
  dispatch: {CPU: right_cpu, CUDA: right_cuda}
