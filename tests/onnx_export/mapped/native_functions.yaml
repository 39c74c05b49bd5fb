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

- func: draw(Tensor x) -> Tensor
  tags: nondeterministic_seeded
  tensors: {x: "float32[n] contiguous", result: "float32[n]"}
  dispatch: {CPU: draw}

- func: draw.undescribed(Tensor x, bool flag) -> Tensor
  tags: nondeterministic_seeded
  dispatch: {CPU: draw_undescribed}

- func: misnamed(Tensor x) -> Tensor
  onnx: NoSuchOperator
