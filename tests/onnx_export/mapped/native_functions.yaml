- func: subtract(Tensor x, Tensor y) -> Tensor
  tensors:
    x: float32[n] contiguous
    y: float32[n] contiguous
    result: float32[n]
  onnx: Sub

- func: negate_(Tensor(a!) x) -> ()
  tensors:
    x: float32[n] contiguous
  onnx: Neg

- func: misnamed(Tensor x) -> Tensor
  onnx: NoSuchOperator
