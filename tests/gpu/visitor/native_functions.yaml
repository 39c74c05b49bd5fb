# One operator of each kind that a framework treats differently.

- func: gain(Tensor x, float by=2.0) -> Tensor
  dtypes:
    T: [float32, float16, bfloat16]
  tensors:
    x, result: T[...] contiguous
  accepts: {x: copy}
  autocast: float32
  dispatch: {CPU: gain_cpu, CUDA: gain_cuda}
  backward:
    x: gain(grad, by)

- func: gain_(Tensor(a!) x, float by=2.0) -> ()
  tensors:
    x: float32[...] contiguous
  dispatch: {CPU: gain_in_place_cpu, CUDA: gain_in_place_cuda}

- func: sevens(int count, *, Device? device=None) -> Tensor
  tensors:
    result: float32[count]
  dispatch: {CPU: sevens_cpu, CUDA: sevens_cuda}

# Its kernels allocate a temporary at each step.
- func: doubled_often(Tensor x, int times) -> Tensor
  tensors:
    x, result: float32[...] contiguous
  dispatch: {CPU: doubled_often_cpu, CUDA: doubled_often_cuda}
