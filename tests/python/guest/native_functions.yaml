# A second package, whose operators copy nothing and whose runtime has no reference operator.
- func: address(Tensor x) -> int

- func: twice(Tensor x) -> Tensor
  tensors:
    x: float32[n]
    result: float32[n]
  dispatch:
    CPU: twice_cpu

- func: increment_(Tensor(a!) x) -> Tensor(a!)

- func: alias(Tensor(a) x) -> Tensor(a)

- func: reversed(Tensor(a) x) -> Tensor(a)

- func: keep(Tensor? x) -> ()

- func: warn_from_threads(int count) -> ()

- func: throw_exception(str name) -> ()
