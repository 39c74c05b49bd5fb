- func: probe(Device device) -> str
- func: refuse(str how) -> ()
- func: is_deterministic() -> bool
- func: same_memory(Tensor(a) x, ScalarType dtype) -> Tensor(a)
- func: nothing() -> Tensor
- func: binned(Tensor values, Tensor bins, int count) -> Tensor
  dispatch: {CUDA: binned}
