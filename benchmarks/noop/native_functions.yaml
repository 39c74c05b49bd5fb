# Operators whose kernels do nothing, so that a call's time is the binding's.
- func: numbers(int a, int b, *, float scale=1.0) -> ()
- func: arrays(Tensor a, Tensor b, Tensor c) -> ()
- func: unary(Tensor x) -> Tensor
  tensors:
    x, result: float32[...]
  backward:
    x: unary(grad)
- func: resized(Tensor[] parts, int count, str mode="sum") -> Tensor
  tensors:
    parts: float32[n] contiguous
    result: float32[count]
- func: product(Tensor x, Tensor weight, float eps=1e-6) -> Tensor
  tensors:
    x, weight: float32[...] contiguous
    result: float32[...]
  backward:
    x: product(grad, weight, eps)
    weight: product(grad, x, eps)
