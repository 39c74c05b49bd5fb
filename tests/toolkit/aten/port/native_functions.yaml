- func: probe(Device device) -> str
- func: random_chain(Tensor x, Tensor y, int seed, int steps) -> str
- func: refuse(str how) -> ()
- func: is_deterministic() -> bool
- func: same_memory(Tensor(a) x, ScalarType dtype) -> Tensor(a)
- func: to_current_gpu(Tensor x) -> Tensor
- func: nothing() -> Tensor
- func: binned(Tensor values, Tensor bins, int count) -> Tensor
  dispatch: {CUDA: binned}
