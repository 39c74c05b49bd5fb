# Plain kernels and dispatch

- func: count(Tensor self, int? times=None) -> int
  variants: function, method
  dispatch:
    CPU: count_cpu

- func: served_by(Tensor self, Tensor[] others) -> str
  device_check: NoCheck
  dispatch:
    CPU: served_by_cpu
    CUDA: served_by_cuda
    CompositeExplicitAutograd: detail::served_by_any

- func: made_by(*, ScalarType? dtype=None, Layout? layout=None, Device? device=None) -> str
  dispatch:
    CPU, Meta: made_by_dense
    SparseCPU: made_by_sparse

- func: stream_of(*, ScalarType? dtype=None, Device? device=None) -> int
  dispatch:
    HIP: stream_of_hip

- func: last_again(Tensor x) -> Tensor
  tensors:
    x, result: float32[n, c, h, w] channels_last

- func: together(Tensor a, Tensor? b, Tensor[] rest) -> ()

- func: first_float(Tensor x) -> float

- func: scratch_like(Tensor x) -> Tensor

- func: 'describe(int new=-9223372036854775808, float errno=1e-3, str NULL="a \"b\" \\ */ ??/", int[2] std=3, bool[] Tensor=[True], Scalar call_kernel=2.5, ScalarType and=long, Device? this="meta") -> str'

- func: delete(Tensor self, int new, int new_) -> int
  variants: function, method

- func: from_cpp(Tensor x) -> (int, int, str)

- func: unwritten.some(Tensor x) -> Tensor

- func: unwritten_template(Tensor x) -> Tensor
  dtypes: {T: [float32]}
  tensors: {x: "T[n]", result: "T[n]"}

- func: unwritten_elementwise(Tensor x) -> Tensor
  dtypes: {T: [float32]}
  elementwise: not_written

# Contracts

- func: rms_norm(Tensor x, Tensor weight, *, float eps=1e-6) -> Tensor
  dtypes:
    T: [float32, float16, float64]
  tensors:
    x: T[..., d] contiguous
    weight: T[d] contiguous
    result: T[..., d]
  requires:
    - d % 4 == 0
    - eps > 0
  dispatch:
    CPU: rms_norm_cpu
    CUDA: rms_norm_cuda

- func: type_sizes(Tensor a, Tensor b, Tensor? c=None) -> str
  dtypes:
    A, B: [[float16, float16], [float16, uint8], [float64, float8_e8m0fnu]]
    C: [int32, int64]
  tensors:
    a: A[_]
    b: B[_]
    c: C[_]
  dispatch:
    CPU: type_sizes_cpu

- func: type_sizes_wide(Tensor a, Tensor b, Tensor? c=None) -> str
  dtypes:
    A, B, C: [[complex128, int16, bool]]
  tensors:
    a: A[_]
    b: B[_]
    c: C[_]
  dispatch:
    CPU: type_sizes_cpu

- func: halves(Tensor x) -> Tensor
  tensors:
    x: float32[..., 2 * d + 1]
    result: int8[..., d] zeroed
  dispatch:
    CPU: leave

- func: heads(Tensor q, Tensor table, Tensor? scale=None) -> Tensor
  tensors:
    q: float32[n, h * d] | float32[n, h, d]
    table: float32[_, d]
    scale: float32[n] | float32[1] | int8[n, k]
    result: int8[n, h, d] zeroed
  requires:
    - k < 3
  dispatch:
    CPU: leave

- func: blank(int[] sizes, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  tensors:
    result: dtype[*sizes] zeroed
  dispatch:
    CPU: leave

- func: sized(int[] sizes, int a, int b, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  tensors:
    result: dtype[*sizes, a * b, a // b, a % b, ceil_div(a, b), min(a, b, 3)] zeroed
  dispatch:
    CPU: leave

- func: arithmetic(int a, int b, int quotient, int remainder, int ceiling) -> ()
  requires:
    - b == 0 or a // b == quotient and a % b == remainder and ceil_div(a, b) == ceiling
  dispatch:
    CPU: leave

- func: options(str? mode=None, ScalarType dtype=float32, int? limit=None, Scalar value=1) -> ()
  requires:
    - mode == "fast" or mode == "exact"
    - dtype != float16 or limit is not None
    - 0 < limit <= 10
    - -value < 0.5
  dispatch:
    CPU: leave

- func: scatter_rows(Tensor(a!) cache, Tensor rows, Tensor slots) -> Tensor(a!)
  tensors:
    cache: float32[_, d] strides(_, 1) aligned(16)
    rows: float32[n, d] strides(d, 1)
    slots: int64[n] contiguous cpu
  dispatch:
    CPU: scatter_rows_cpu

- func: histogram(Tensor x, int bins) -> (Tensor counts, Tensor total)
  tensors:
    x: int64[n] contiguous
    counts: int64[bins] zeroed
    total: int64[] zeroed cpu
  dispatch:
    CPU: histogram_cpu

- func: positives(Tensor x, bool cheat=False) -> (Tensor, Tensor, int)
  tensors:
    x: float32[n] contiguous
    result0: float32[?]
    result1: bool[n]
  dispatch:
    CPU: positives_cpu

# Elementwise

- func: softsign(Tensor x) -> Tensor
  dtypes:
    T: [float16, bfloat16, float32, float64]
  elementwise: softsign

- func: axpy_(Tensor(a!) self, Tensor x, Scalar alpha=1) -> Tensor(a!)
  dtypes:
    T: [float16, int32]
  elementwise: axpy

- func: exceeds(Tensor x, Tensor limit, Tensor mask, float margin=0) -> Tensor
  tensors:
    x: float32[...]
    limit: int16[...]
    mask: bool[...]
    result: bool[...]
  elementwise: exceeds

- func: clipping_limit(Tensor x) -> int

- func: clipped(Tensor x) -> Tensor
  dtypes: {T: [float16]}
  elementwise: clipped

- func: width(Tensor x) -> Tensor
  dtypes: {T: [float16, float64]}
  elementwise: width

- func: damped(Tensor x, float by) -> Tensor
  dtypes: {T: [float64]}
  elementwise: damped

- func: square(Tensor x) -> Tensor
  dtypes: {T: [float64]}
  elementwise: square

- func: cube(Tensor x) -> Tensor
  dtypes: {T: [float64]}
  elementwise: cube

- {func: rectified(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: rectified}
- {func: magnitude(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: magnitude}
- {func: gained(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: gained}
- {func: looked_up(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: looked_up}
- {func: erf(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: erf}
- {func: remembered(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: remembered}
- {func: closure(Tensor x) -> Tensor, dtypes: {T: [float64]}, elementwise: closure}
- func: set_gain(float to) -> ()
- func: times_registered() -> int

- func: overloaded(Tensor x, float by) -> Tensor
  dtypes: {T: [float32, float64]}
  elementwise: overloaded

- func: per_pair(Tensor count, Tensor x) -> Tensor
  dtypes: {T: [float32]}
  tensors: {count: "int64[...]", x: "T[...]", result: "T[...]"}
  elementwise: per_pair

- func: per_pair32(Tensor count, Tensor x) -> Tensor
  dtypes: {T: [float32], I: [int32]}
  tensors: {count: "I[...]", x: "T[...]", result: "T[...]"}
  elementwise: per_pair

- func: per_three(Tensor count, Tensor x) -> Tensor
  dtypes: {T: [float32]}
  tensors: {count: "int64[...]", x: "T[...]", result: "T[...]"}
  elementwise: per_three

- func: narrowed(Tensor x) -> Tensor
  tensors: {x: "float64[...]", result: "float16[...]"}
  elementwise: narrowed

# Structured operators and autogen

- func: shift(Tensor self, float by) -> Tensor
  structured_delegate: shift.out

- func: shift_(Tensor(a!) self, float by) -> Tensor(a!)
  structured_delegate: shift.out

- func: shift.out(Tensor self, float by, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: shift_out_cpu

- func: bounds(Tensor self) -> (Tensor low, Tensor high)
  structured_delegate: bounds.out

- func: bounds.out(Tensor self, *, Tensor(a!) low, Tensor(b!) high) -> (Tensor(a!) low, Tensor(b!) high)
  structured: True

- func: unwritten_structured.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True

- func: unwritten_structured_.some(Tensor(a!) self) -> Tensor(a!)
  structured_delegate: unwritten_structured.out

- func: reversed(Tensor(a) self) -> Tensor(a)
  autogen: reversed.out

- func: subtract_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  autogen: subtract.out

- func: negate_all_(Tensor(a!)[] self) -> ()
  autogen: negate_all.out
