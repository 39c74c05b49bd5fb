# Shapes

- func: either_way(Tensor x) -> Tensor
  tensors:
    x: float32[n, 3] | float32[3, n]
    result: float32[n] zeroed
  dispatch: {CPU: leave}

- func: pairs(Tensor x) -> Tensor
  tensors:
    x: float32[2 * n] | float32[2 * n + 1]
    result: float32[n] zeroed
  dispatch: {CPU: leave}

- func: agreeing(Tensor a, Tensor b) -> Tensor
  tensors:
    a: float32[n, m] | float32[m, n]
    b: float32[n] | float32[n, 1]
    result: float32[n, m] zeroed
  dispatch: {CPU: leave}

- func: typed(Tensor a, Tensor b, ScalarType? dtype=None) -> Tensor
  tensors:
    a: float32[n]
    b: dtype[n]
    result: dtype[n] zeroed
  dispatch: {CPU: leave}

- func: grouped(Tensor x, Tensor? bias, int g) -> Tensor
  tensors:
    x: float32[n]
    result: float32[n] zeroed
  requires: [bias is not None or g == 1]
  dispatch: {CPU: leave}

- func: total(Tensor x, int dim) -> Tensor
  dtypes:
    T: {CPU: [float32, int64], CUDA: [float32, float16]}
  tensors:
    x: T[*before, e @ dim, *after] contiguous
    result: T[*before, *after] zeroed
  accepts: {x: copy}
  dimensions: {outer: prod(before), e: e, inner: prod(after)}
  dispatch: {CPU: total_cpu, CUDA: total_cuda}

- func: resized(Tensor x, int[] size, float scale, int? rows=None) -> Tensor
  tensors:
    x: float32[h, w]
    result: float32[rows if rows is not None else floor(h * scale), ceil(w / 2), size[-1], len(size), prod(size)] zeroed
  requires: [x.stride(-1) == 1]
  dispatch: {CPU: leave}

- func: instance(Tensor weight, bool silu=False, int shift=0) -> str
  dtypes:
    T: [float32, float64]
  tensors:
    weight: T[d, width]
  specialize: {width: [2, 3, 4], silu: [false, true]}
  dimensions: [d]

- func: narrow_on_cpu(Tensor x) -> Tensor
  dtypes:
    T: {CPU: [float64], CUDA: [float16, float64]}
  elementwise: halved

- func: stack_rows(Tensor[] rows) -> Tensor
  tensors:
    rows: float32[d] contiguous
    result: float32[len(rows), d]
  accepts: {rows: copy}

- func: thirds(Tensor x, bool flag) -> Tensor
  tensors:
    x: float32[n, m]
    result: float32[ceil(n * 0.1 * 3), min(flag, m)] zeroed
  dispatch: {CPU: leave}

- func: by_columns(Tensor x) -> Tensor
  tensors:
    x, result: float32[n, d]
  requires: [x.stride(0) == 1]
  backward: {x: grad * n}
  dispatch: {CPU: twice}

- func: per_pair(Tensor self) -> Tensor
  structured_delegate: per_pair.out

- func: per_pair.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch: {CPU: leave}

# Layouts

- func: twice(Tensor x) -> Tensor
  tensors:
    x: float32[...]
    result: float32[...] like(x)

- func: to_channels_last(Tensor x) -> Tensor
  tensors:
    x: float32[n, c, h, w] channels_last
    result: float32[n, c, h, w] channels_last
  accepts: {x: copy}
  dispatch: {CPU: twice}

- func: seen_as(Tensor x, int pitch) -> (int address, int[] strides, float last)
  tensors:
    x: float32[_, _] strides(pitch, _) aligned(256)
  accepts: {x: copy}

# Results

- func: biased(Tensor x, Tensor? bias) -> (Tensor dx, Tensor? dbias)
  tensors:
    x: float32[n] contiguous
    bias: float32[k]
    dx: float32[n]
    dbias: float32[k] zeroed if bias is not None

- func: first_rows(Tensor x, int count) -> Tensor
  tensors:
    x: float32[n, d]
    result: float32[? <= n, d]

- func: transposed(Tensor x) -> Tensor
  tensors:
    x: float32[m, n]
    result: float32[n, m] returned

- func: misshapen(Tensor x) -> Tensor
  tensors:
    x: float32[m, n]
    result: float32[m, n] returned
  dispatch: {CPU: transposed}

- func: same(Tensor x) -> (Tensor, Tensor, Tensor[])

- func: alias(Tensor(a) x) -> Tensor(a)

# Overlap

- func: gain_(Tensor(a!) x, float by) -> Tensor(a!)
  tensors:
    x: float32[n]

- func: flip_into(Tensor x, Tensor(a!) out) -> ()
  tensors:
    x: float32[n]
    out: float32[n]

- func: axpy_(Tensor(a!) y, Tensor x) -> Tensor(a!)
  dtypes:
    T: [float32]
  elementwise: axpy

- func: address_of_input(Tensor x, Tensor(a!) written, Tensor(b!)? other=None) -> int
  tensors:
    written: uint8[...] | int16[...] | float64[...]

- func: address_in_place(Tensor x, Tensor(a!) written) -> int
  tensors:
    written: uint8[...] in_place(x)
  dispatch: {CPU: address_of_input}

- func: add_all_(Tensor(a!)[] targets, Tensor[] sources) -> ()
  tensors:
    targets: float32[_]
    sources: float32[_]

- func: flip(Tensor self) -> Tensor
  structured_delegate: flip.out

- func: flip_(Tensor(a!) self) -> Tensor(a!)
  structured_delegate: flip.out

- func: flip.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch: {CPU: flip_into}

# Gufuncs

- func: vecdot(Tensor a, Tensor b, float by=1.0) -> Tensor
  dtypes: &gufunc_dtypes {T: [float32, float64]}
  tensors: {"a, b": "T[..., n]", result: "T[...]"}
  gufunc: true
  backward:
    a, b: by * grad[..., None] * b, by * grad[..., None] * a
  tangents:
    result: by * xp.sum(a_t * b + a * b_t, axis=-1)

- func: matvec(Tensor matrix, Tensor vector) -> Tensor
  dtypes: *gufunc_dtypes
  tensors:
    matrix: T[..., m, n] contiguous
    vector: T[..., n] contiguous
    result: T[..., m] zeroed
  gufunc: true
  backward:
    matrix: grad[..., None] * vector[..., None, :]
    vector: matvec(matrix.mT, grad)

- func: window(Tensor x, Tensor weights, Tensor? shift=None, *, bool counts=True) -> (Tensor sums, Tensor? count)
  doc: Weighted sums of each window along the first axis, plus a shift, and how many there are.
  python_module: moving
  tensors:
    x: float32[n, ...] contiguous
    weights: float32[w] contiguous
    shift: int8[...] contiguous
    sums: float32[n - w + 1, ...] zeroed
    count: int32[...] if counts
  gufunc: true

- func: add_to_(Tensor(a!) total, Tensor[] parts) -> Tensor(a!)
  tensors: {"total, parts": "float32[..., n]"}
  gufunc: true

- func: addresses(Tensor a, Tensor? b) -> Tensor
  doc: Where the kernel finds its arguments.
  tensors: {"a, b": "float64[..., n]", result: "uint64[..., 2]"}
  gufunc: true

- func: peek.at(Tensor x, int at) -> Tensor
  tensors: {x: "float64[n, ...] contiguous", result: "float64[...]"}
  dispatch: {CPU: peek_at}
  gufunc: true

- func: peek.part(Tensor x, float part) -> Tensor
  doc: As the other overload, but that it takes a part of the length, and its own axis is the last.
  tensors: {x: "float64[..., n] contiguous", result: "float64[...]"}
  dispatch: {CPU: peek_part}
  gufunc: true
