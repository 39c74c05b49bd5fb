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

- func: masked(Tensor x, Tensor mask, Tensor? bias=None) -> Tensor
  doc: x * mask + bias, with one formula for two gradients.
  dtypes: *floats
  tensors:
    x, mask, bias: T[n] contiguous
    result: T[n]
  dispatch: {CPU: scale_by_tensor_cpu}
  backward:
    x, bias: both(grad * (mask + 1) / 2, offset=grad * (mask - 1) / 2)
    mask: non_differentiable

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

- func: not(Tensor x) -> Tensor
  dtypes: *floats
  tensors: *vector
  dispatch: {CPU: copy_cpu}

- func: not.op(Tensor x, float factor) -> Tensor
  dtypes: *floats
  tensors: *vector
  dispatch: {CPU: scale_cpu}

# Operators that say how they are transformed.

- func: gain(Tensor x, float by=2.0) -> Tensor
  dtypes: *floats
  tensors: &any_shape
    x: T[...] contiguous
    result: T[...]
  dispatch: {CPU: scale_cpu}
  batchable: true
  backward:
    x: gain(grad, by)
  tangents:
    result: gain(x_t, by)

- func: gain.whole(Tensor x, int by) -> Tensor
  doc: Negates too, so that a test can tell which overload ran.
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: negative_gain_cpu}
  backward:
    x: gain.whole(grad, by)

- func: gain_(Tensor(a!) x, float by=2.0) -> Tensor(a!)
  dtypes: *floats
  tensors:
    x: T[...] contiguous
  dispatch: {CPU: scale_in_place_cpu}
  batchable: true
  backward:
    x: gain_(grad, by)
  tangents:
    x: x_t * by

- func: multiply_(Tensor(a!) x, Tensor by) -> Tensor
  doc: Multiplies in place, and returns the sum of what was there.
  dtypes: *floats
  tensors:
    x, by: T[n] contiguous
    result: T[]
  dispatch: {CPU: multiply_cpu}
  backward:
    x: x_grad * by + grad
    by: x_grad * x
  tangents:
    x: x_t * by + x * by_t
    result: xp.sum(x_t)

- func: weigh(Tensor x, Tensor weight, Tensor? bias=None) -> Tensor
  dtypes: &with_halves
    T: [float32, float64, bfloat16]
  tensors:
    x: T[..., d] contiguous
    weight, bias: T[d] contiguous
    result: T[..., d]
  dispatch: {CPU: weigh_cpu}
  batchable: true
  autocast: lower
  backward:
    x: weigh(grad, weight)
    weight: xp.sum(xp.reshape(grad * x, [prod(x.shape) // d, d]), axis=0)
    bias: xp.sum(xp.reshape(grad, [prod(x.shape) // d, d]), axis=0)
  tangents:
    result: weigh(x_t, weight) + x * weight_t + bias_t

- func: hypotenuse(Tensor a, Tensor b) -> Tensor
  dtypes: *with_halves
  elementwise: hypotenuse
  autocast: {to: float32, result_like: a}
  backward:
    a: xp.where(result > 0, grad * a / result, 0)
    b: grad * b / xp.sqrt(a * a + b * b)
  tangents:
    result: (a * a_t + b * b_t) / result

- func: larger(Tensor a, Tensor b) -> Tensor
  dtypes: *with_halves
  elementwise: larger
  autocast: promote
  backward:
    a: grad * xp.astype(a >= b, grad.dtype)
    b: -(-grad * xp.astype(a < b, b.dtype))

- func: shift(Tensor x, Scalar by=1) -> Tensor
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: shift_cpu}
  backward:
    x: grad
  tangents:
    result: x_t

- func: with_total(Tensor x) -> (Tensor y, Tensor total)
  dtypes: *floats
  tensors:
    x: T[n] contiguous
    y: T[n]
    total: T[]
  dispatch: {CPU: with_total_cpu}
  backward:
    x: grad0
  tangents:
    y: x_t

- func: add_all(Tensor[] xs) -> Tensor
  backward:
    xs: multiples(grad, len(xs), 0.0)
  tangents:
    result: add_all(xs_t)

- func: multiples(Tensor x, int count, float step) -> Tensor[]
  doc: x, then x * (1 + step), and so on. The formula holds for three.
  backward:
    x: add_all(grad) + step * (grad[1] + 2 * grad[2])

- func: maybe_twice(Tensor x, bool twice) -> (Tensor, Tensor?)
  backward:
    x: grad0 + 2 * grad1

- func: aligned_copy(Tensor x) -> Tensor
  dtypes: *floats
  tensors:
    x: T[n] contiguous aligned(16)
    result: T[n]
  dispatch: {CPU: copy_cpu}
  backward:
    x: aligned_copy(grad)

- func: draw(Tensor x) -> Tensor
  doc: Multiplies by a number that is new at each call.
  tags: nondeterministic_seeded
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: draw_cpu}
  backward:
    x: grad * result / x

- func: draw_(Tensor(a!) x) -> ()
  tags: [nondeterministic_seeded]
  dtypes: *floats
  tensors:
    x: T[...] contiguous
  dispatch: {CPU: draw_in_place_cpu}

- func: noise(Tensor x, Generator? generator=None) -> Tensor
  doc: Adds a number that is drawn from the generator.
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: noise_cpu}
  backward:
    x: grad

- func: rotate_(Tensor(a!) x, Tensor(b!) y, Tensor?[] by) -> ()
  doc: Multiplies two complex numbers by each one that is given.

- func: require_positive(Tensor x) -> ()
  tensors:
    x: float64[n] contiguous
  dispatch: {CPU: require_positive_cpu}

# Operators that lack some derivative, or some result.

- func: square(Tensor x) -> (Tensor y, Tensor slope)
  dtypes: *floats
  tensors: &with_slope
    x: T[...] contiguous
    y, slope: T[...]
  dispatch: {CPU: square_cpu}
  batchable: true
  backward:
    x: grad0 * slope
  tangents:
    y: x_t * slope

- func: square_again(Tensor x) -> Tensor
  doc: Its formula makes a call for the slope.
  dtypes: *floats
  elementwise: squared
  backward:
    x: grad * square(x)[1]

- func: square_linearly(Tensor x) -> (Tensor y, Tensor slope)
  doc: Says that its slope is constant.
  dtypes: *floats
  tensors: *with_slope
  dispatch: {CPU: square_cpu}
  backward:
    x: grad0 * slope
  tangents:
    y: x_t * slope
    slope: non_differentiable

- func: times(Tensor x, Tensor by) -> Tensor
  doc: Its formula's operator has none, and neither has `by`.
  dtypes: *floats
  elementwise: product
  backward:
    x: product(grad, by)

- func: product(Tensor a, Tensor b) -> Tensor
  dtypes: *floats
  elementwise: product

- func: affine(Tensor x, Tensor? bias) -> Tensor
  doc: x * x + bias * x, whose derivatives are operators with optional results.
  dtypes: *floats
  tensors:
    x, bias: T[n] contiguous
    result: T[n]
  dispatch: {CPU: affine_cpu}
  backward:
    x, bias: affine_backward(x, bias, grad, bias.requires_grad)
  tangents:
    result: x_t * (2 * x if bias is None else 2 * x + bias) + x * bias_t

- func: affine_backward(Tensor x, Tensor? bias, Tensor sent, bool wanted) -> (Tensor x_bar, Tensor? bias_bar)
  dtypes: *floats
  tensors:
    x, bias, sent: T[n] contiguous
    x_bar: T[n]
    bias_bar: T[n] if wanted
  dispatch: {CPU: affine_backward_cpu}
  backward:
    x: 2 * grad0 * sent + grad1 * sent
    bias: grad0 * sent
    sent: grad0 * (2 * x if bias is None else 2 * x + bias) + grad1 * x
  tangents:
    x_bar, bias_bar: >-
      sent_t * (2 * x if bias is None else 2 * x + bias) + sent * (2 * x_t + bias_t),
      sent_t * x + sent * x_t

# Operators with floats that are more than a factor.

- func: leak(Tensor x, float slope, float[] unused=[]) -> Tensor
  doc: Multiplies by the slope.
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: leak_cpu}
  backward:
    x: grad * slope if slope > 0 else -gain(grad, -slope)

- func: stretch(Tensor x, float by) -> Tensor
  tensors:
    x: float64[n]
    result: int64[floor(n * by)] zeroed
  dispatch: {CPU: stretch_cpu}

- func: add_reversed_(Tensor(a!) x, Tensor other) -> ()
  tensors:
    x, other: float64[n] contiguous aligned(16)
  dispatch: {CPU: add_reversed_cpu}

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

- func: wrong_tangent(Tensor x) -> Tensor
  dtypes: *floats
  tensors: *vector
  dispatch: {CPU: copy_cpu}
  tangents:
    result: 1.1 * x_t

- func: wrong_batchable(Tensor x) -> Tensor
  dtypes: *floats
  tensors: *any_shape
  dispatch: {CPU: running_total_cpu}
  batchable: true

- func: wrong_second(Tensor x) -> Tensor
  dtypes: *floats
  elementwise: exponential
  backward:
    x: wrong_product(grad, result)

- func: wrong_product(Tensor a, Tensor b) -> Tensor
  dtypes: *floats
  elementwise: product
  backward:
    a: grad * b
    b: 2 * grad * a
