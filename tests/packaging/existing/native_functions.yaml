- func: ramp(int n) -> Tensor

- func: stepped(Tensor x) -> Tensor
  dtypes: {T: [float32]}
  elementwise: stepped

- func: total(Tensor self, float start=0.5) -> float
  variants: function, method
  tensors:
    self: float32[n] contiguous
  dispatch:
    CPU: total_cpu
