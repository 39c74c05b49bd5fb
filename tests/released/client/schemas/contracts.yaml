- func: gain(Tensor x, float by=2.0) -> Tensor
  dtypes:
    T: [float32, float64]
  tensors:
    x: T[...] contiguous
    result: T[...]
  backward:
    x: gain(grad, by)
  dispatch:
    CPU: gain_cpu
    CUDA: gain_cuda

- func: leaky(Tensor x, float slope=0.5) -> Tensor
  dtypes:
    T: [float16, float32]
  elementwise: leaky

- func: halves(Tensor x, Tensor? mask=None, str mode="fast") -> Tensor
  dtypes:
    T, C: [[float32, float16], [float64, float32]]
  tensors:
    x: T[n, 2 * d] | T[n, 2, d] contiguous aligned(4)
    mask: bool[n, _] strides(_, 1) cpu
    result: C[n, ceil_div(d, 1)]
  requires:
    - 0 < d <= max(4, min(n, 8)) and not d % 7 == 0
    - mode == "fast" or mask is None
  backward:
    x: non_differentiable
  dispatch:
    CPU: halves_cpu

- func: blank(int[] sizes, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  tensors:
    result: dtype[*sizes] zeroed

- func: positives(Tensor x) -> Tensor
  tensors:
    x: float32[n]
    result: float32[?]
  dispatch:
    CPU: positives_cpu
