- func: table_address() -> int

- func: weigh(Tensor x, Tensor weight, *, float by=1.0) -> Tensor
  doc: by * x^2 * weight
  dtypes: &floats
    T: [float32, float64]
  tensors:
    x: T[..., d] contiguous
    weight: T[d] contiguous
    result: T[..., d]
  requires: [d > 0]
  batchable: true
  backward:
    x, weight: weigh_backward(grad, x, weight, by)
  tangents:
    result: by * (2 * x * x_t * weight + x * x * weight_t)

- func: weigh_backward(Tensor grad, Tensor x, Tensor weight, float by) -> (Tensor grad_x, Tensor grad_weight)
  dtypes: *floats
  tensors:
    grad: T[..., d] contiguous
    x: T[..., d] contiguous
    weight: T[d] contiguous
    grad_x: T[..., d]
    grad_weight: T[d] zeroed
  backward:
    grad: by * (2 * x * weight * grad0 + x * x * grad1)
    x: 2 * by * grad * (weight * grad0 + x * grad1)
    weight: 2 * by * grad * x * grad0
  tangents:
    grad_x: 2 * by * (grad_t * x * weight + grad * x_t * weight + grad * x * weight_t)
    grad_weight: by * xp.sum(xp.reshape(grad_t * x * x + 2 * grad * x * x_t, [-1, d]), axis=0)

- func: square(Tensor x, float by=1.0) -> (Tensor y, Tensor slope)
  doc: by * x^2, and its derivative.
  tensors: &with_slope {"x, y, slope": "float32[...] contiguous"}
  batchable: true
  backward: {x: grad0 * slope}
  tangents: {y: x_t * slope}

- func: square_by_call(Tensor x, float by=1.0) -> (Tensor y, Tensor slope)
  tensors: *with_slope
  dispatch: {CPU: square}
  backward: {x: "grad0 * square(x, by)[1]"}

- func: square_with_tangents(Tensor x, float by=1.0) -> (Tensor y, Tensor slope)
  tensors: *with_slope
  dispatch: {CPU: square}
  backward: {x: grad0 * slope}
  tangents: {"y, slope": "x_t * slope, 2 * by * x_t"}

- func: square_with_constant(Tensor x, float by=1.0) -> (Tensor y, Tensor slope)
  tensors: *with_slope
  dispatch: {CPU: square}
  backward: {x: grad0 * slope}
  tangents: {y: x_t * slope, slope: non_differentiable}

- func: square_by_sign(Tensor x, float by=1.0) -> (Tensor y, Tensor slope)
  tensors: *with_slope
  dispatch: {CPU: square}
  backward: {x: 2 * by * grad0 * xp.abs(x) * xp.sign(slope)}

- func: weigh_wanted(Tensor x, Tensor weight, *, float by=1.0) -> Tensor
  doc: Its "gradients" show which are wanted.
  dtypes: *floats
  tensors: {"x, result": "T[..., d] contiguous", weight: "T[d] contiguous"}
  dispatch: {CPU: weigh}
  batchable: true
  backward:
    x, weight: grad * (1 + weight.requires_grad), grad * x.requires_grad * xp.arange(0.5, d)

- func: optionally(Tensor x, Tensor? weight=None) -> Tensor
  doc: x^2 * weight, with a backward operator that skips the gradient that is not wanted.
  tensors:
    x, result: float32[..., d] contiguous
    weight: float32[d] contiguous
  batchable: true
  backward:
    x, weight: optionally_backward(grad, x, weight, weight.requires_grad)
  tangents:
    result: 2 * x * x_t * (xp.ones(1) if weight is None else weight) + x ** 2 * weight_t

- func: optionally_backward(Tensor bar, Tensor x, Tensor? weight, bool wanted) -> (Tensor x_bar, Tensor? weight_bar)
  tensors:
    bar, x, x_bar: float32[..., d] contiguous
    weight: float32[d] contiguous
    weight_bar: float32[d] zeroed if wanted
  backward:
    bar: 2 * x * optionally(xp.ones_like(x), weight) * grad0 + x ** 2 * grad1
    x: 2 * bar * (optionally(xp.ones_like(x), weight) * grad0 + x * grad1)
    weight: 2 * bar * x * grad0
  tangents:
    x_bar, weight_bar: >-
      2 * ((bar_t * x + bar * x_t) * optionally(xp.ones_like(x), weight) + bar * x * weight_t),
      xp.sum(bar_t * x ** 2 + 2 * bar * x * x_t, axis=[0, 1][:x.ndim - 1])

- func: product(Tensor a, Tensor b) -> Tensor
  dtypes:
    T: [float32, bfloat16]
  elementwise: product
  backward:
    a: product(grad, b)
    b: product(grad, a)

- func: reversed_product(Tensor a, Tensor b) -> Tensor
  tensors: {"a, b": "float32[3] contiguous", result: "float32[3]"}
  dispatch: {CUDA: reversed_product}

- func: previous_product(Tensor a, Tensor b) -> Tensor
  doc: That of the call before, from a static workspace. It also drops two temporaries.
  tensors: {"a, b": "float32[3] contiguous", result: "float32[3] zeroed"}
  dispatch: {CUDA: previous_product}

- func: device_index(Tensor x, Device device) -> Tensor
  tensors: {x: "float32[_]", result: "float32[1]"}

- func: turn(Tensor z, complex by) -> Tensor
  tensors: {z: "complex64[n] contiguous", result: "complex64[n]"}
  backward:
    z: xp.conj(turn(xp.conj(grad), by))

- func: running_sum(Tensor x) -> Tensor
  tensors: {x: "float32[..., d] contiguous", result: "float32[..., d]"}
  backward:
    x: xp.flip(running_sum(xp.flip(grad, axis=-1)), axis=-1)

- func: mistaken(Tensor x) -> Tensor
  tensors: {x: "float32[..., d] contiguous", result: "float32[..., d]"}
  dispatch: {CPU: running_sum}
  backward:
    x: grad

- func: repeat_first(Tensor x, int count) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[count]"}
  requires: [n > 0]

- func: accumulate_(Tensor(a!) total, Tensor(b!)? calls, Tensor[] parts) -> Tensor
  doc: Add the parts to `total` and one to `calls`, and return the sum of the new total.
  tensors:
    total: float32[n] contiguous
    calls: int32[]
    parts: float32[n] contiguous
    result: float32[]

- func: double_(Tensor(a!) x) -> Tensor(a!)
  dtypes:
    T: [float32]
  elementwise: twice
  backward:
    x: 2 * grad

- func: extremes(Tensor x, bool with_highest=True) -> (Tensor lowest, Tensor? highest, Tensor where)
  tensors:
    x: float32[n] contiguous
    lowest: float32[]
    highest: float32[] if with_highest
    where: int32[]
  backward:
    x: grad0 * xp.astype(x == lowest, x.dtype)

- func: to_last(Tensor image) -> Tensor
  tensors: {image: "float32[n, c, h, w] contiguous", result: "float32[n, c, h, w] channels_last"}

- func: positives(Tensor x) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[? <= n]"}
  backward:
    x: xp.zeros_like(x) + xp.sum(grad)

- func: unbounded(Tensor x) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[?]"}
  dispatch: {CPU: positives}

- func: total(Tensor x) -> float
  tensors: {x: "float32[n] contiguous"}

- func: undescribed(Tensor x) -> Tensor
  dispatch: {CPU: positives}

- func: count(Tensor x) -> Tensor
  tensors: {x: "float32[n]", result: "int64[]"}

- func: recall(Tensor x) -> Tensor
  doc: x[0], packed again only for another tensor; x[1] of the call before; that call's result[0].
  tags: nondeterministic_seeded
  tensors: {x: "float32[2] contiguous", result: "float32[3]"}

- func: require_positive(Tensor x) -> ()
  tensors: {x: "float32[...] contiguous"}

- func: root(Tensor x) -> Tensor
  tensors: {x: "float32[1]", result: "float32[1]"}

- func: noise(Tensor x, Generator? generator=None) -> Tensor
  tags: nondeterministic_seeded
  tensors: {x: "float32[...] contiguous", result: "float32[...]"}

- func: ticket(Tensor x) -> Tensor
  doc: Another number each time, from state of its own.
  tags: nondeterministic_seeded
  tensors: {x: "float32[...]", result: "int32[]"}

- func: spell(Tensor x, Scalar s, int[2] pair=3, float[]? reals=None, str text="", ScalarType? dtype=None, MemoryFormat? format=None, bool flag=False) -> Tensor
  doc: The text of the arguments, as the kernel got them.
  python_module: extra
  tensors: {x: "float32[_]", result: "uint8[128] zeroed"}

- func: negate.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
  structured: True

- func: negate(Tensor x) -> Tensor
  structured_delegate: negate.out

- func: negate_twice(Tensor x) -> Tensor
  structured_delegate: negate.out
  dispatch: {CompositeExplicitAutograd: negate_twice}
