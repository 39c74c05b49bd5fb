# Operators that use each part of the PyTorch registration.

- func: scale(Tensor x, float factor=2.0) -> Tensor
  deprecated_kwargs: {by: factor}
  dtypes: &floats
    T: [float32, float64]
  tensors: &vector
    x: T[n] contiguous
    result: T[n]
  dispatch: {CPU: scale_cpu}
  backward:
    x: scale(grad, factor)

- func: scale.tensor(Tensor x, Tensor factor, Tensor? from=None) -> Tensor
  doc: x * factor + from
  dtypes: *floats
  tensors:
    x, factor, from: T[n] contiguous
    result: T[n]
  dispatch: {CPU: scale_by_tensor_cpu}
  backward:
    x: scale(grad, factor)
    factor: scale(grad, x)
    from: grad

- func: scale_(Tensor(a!) x, float factor) -> Tensor(a!)
  dtypes: *floats
  tensors:
    x: T[n] contiguous
  dispatch: {CPU: scale_in_place_cpu}

- func: exponential(Tensor x) -> Tensor
  dtypes: *floats
  elementwise: exponential
  backward:
    x: grad * result

- func: add(Tensor a, Tensor b) -> Tensor
  dtypes: *floats
  elementwise: add

- func: total(Tensor x) -> Tensor
  dtypes: *floats
  tensors:
    x: T[n] contiguous
    result: T[]
  dispatch: {CPU: total_cpu}
  backward:
    x: repeat(grad, [n])

- func: repeat(Tensor x, int[] sizes, *, ScalarType? dtype=None) -> Tensor
  tensors:
    x: float64[]
    result: dtype[*sizes]
  dispatch: {CPU: repeat_cpu}

- func: both(Tensor x, *, Tensor offset) -> (Tensor plus, Tensor minus)
  tensors:
    x, offset: float64[n] contiguous
    plus, minus: float64[n]
  dispatch: {CPU: both_cpu}
  backward:
    x: grad0 + grad1
    offset: grad0 - grad1

- func: count_up(int n) -> Tensor
  tensors:
    result: int64[n]
  dispatch: {CPU: count_up_cpu}

- func: scale.out(Tensor x, float factor=2.0, *, Tensor(a!) out) -> Tensor(a!)
  dtypes: *floats
  tensors:
    x, out: T[n] contiguous
  dispatch: {CPU: scale_cpu}

- func: count_down(int n, *, Device? device=None) -> Tensor
  tensors:
    result: int64[n]
  dispatch: {CPU: count_down_cpu}

- func: measure(Tensor x, int times=1, Device? of=None) -> (Tensor here, Tensor on_host)
  tensors:
    x: float64[n]
    here: int64[times] zeroed
    on_host: int64[1] cpu zeroed
  dispatch: {CPU: measure_cpu}

- func: undescribed(Tensor x) -> Tensor

- func: mean(Tensor x) -> float

- func: same(Tensor(a) x) -> Tensor(a)

# Copies with one fault each, for `opwright.testing.check` to find.

- func: faulty(Tensor x, str fault) -> Tensor
  dtypes: *floats
  tensors:
    x: T[rows, columns]
    result: T[rows, columns]
  dispatch: {CPU: faulty_cpu, CUDA: faulty_cuda}

- func: wrong_gradient(Tensor x) -> Tensor
  dtypes: *floats
  tensors: *vector
  dispatch: {CPU: copy_cpu}
  backward:
    x: scale(grad, 1.1)

- func: wrong_gradient32(Tensor x) -> Tensor
  dtypes:
    T: [float32]
  tensors: *vector
  dispatch: {CPU: copy_cpu}
  backward:
    x: -grad

- func: wrong_fake(Tensor x) -> Tensor
  dtypes: *floats
  tensors: *vector
  dispatch: {CPU: copy_cpu}
