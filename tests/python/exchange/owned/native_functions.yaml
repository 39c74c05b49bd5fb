# The ways in which a kernel can come by its result.

- func: doubled(Tensor x) -> Tensor
  tensors:
    x: float32[n] contiguous
    result: float32[n]
- func: several(Tensor x) -> (Tensor, Tensor[], Tensor?)
- func: reinterpreted(Tensor x) -> Tensor
- func: tail(Tensor(a) x) -> Tensor(a)
- func: remembered(Tensor x) -> Tensor
- func: previous(Tensor x) -> float
- func: under_lock(Tensor x) -> Tensor
- func: count_to(int count) -> Tensor
  tensors:
    result: float32[count]
