# Operators that report what they were given.

# Types

- func: echo_int(int value) -> int
- func: echo_float(float value) -> float
- func: echo_bool(bool value) -> bool
- func: echo_complex(complex value=1j) -> complex
- func: echo_scalar(Scalar value) -> Scalar
- func: echo_str(str value=", ") -> str
  doc: 'Quotes " and """, \n, */ and {{ braces }} stay text: é 😀 \'
- func: echo_dtype(ScalarType value=long) -> ScalarType
- func: echo_device(Device? value=None) -> Device?
- func: echo_formats(Layout layout=strided, MemoryFormat format=contiguous_format) -> (Layout, MemoryFormat)
- func: echo_sizes(int[] sizes, *, int scale=1) -> int[]
- func: echo_pair(int[2] pair=3, bool negate=False) -> int[]
- func: echo_rows(float[][] rows, str[] names, bool[2] flags=[True, False]) -> (float[][], str[], bool[])
- func: echo_index(Tensor self, Any index) -> str
  accepts: {index: subscript}
- func: is_seeded(*, Generator? generator=None) -> bool

# Overloads, the widest first

- func: which.scalar(Scalar value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.real(float value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.sizes(int[] value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.integer(int value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.flag(bool value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.tensor(Tensor value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.device(Device value) -> str
  dispatch: {CompositeExplicitAutograd: which}
- func: which.dtype(ScalarType value) -> str
  dispatch: {CompositeExplicitAutograd: which}

# Names

- func: between(int from, int new=10, *, int step=1) -> (int, int, int)
  deprecated_kwargs:
    async: {use: step, since: "0.1", remove_in: "9.0"}
- func: label(int count, str text, int padding=0) -> str
  deprecated_signatures:
    - label(str text, int count)
- func: lambda(int call) -> int
- func: _hidden() -> int
- func: halve(float value) -> float
  python_module: maths

# Tensors

- func: ramp(int count) -> Tensor
- func: choose(Tensor? first, Tensor(a)[] rest, int position) -> Tensor(a)
- func: pick(bool take_self, Tensor(a) self, Tensor(a) other) -> Tensor(a)
  variants: function, method
- func: add_one_(Tensor(a!) self) -> Tensor(a!)
  variants: function, method
- func: as_data(Tensor data, ScalarType? dtype=None) -> Tensor
  accepts: {data: data(dtype)}
- func: resolved(Tensor(a) self) -> Tensor(a)
  accepts: {self: copy}
- func: __add__(Tensor self, int other) -> int
  variants: method
- func: tripled(Tensor x) -> Tensor
  doc: Multiply by three.
  tensors:
    x: float32[n] contiguous
    result: float32[n]
  requires: [n < 100]
- func: signs(Tensor x) -> (Tensor same, Tensor negated)
  tensors:
    x: float32[n] contiguous
    same: float32[n]
    negated: float32[n]

# The GIL

- func: holds_gil(Tensor? x=None, int allocate=0) -> bool
- func: slow_holds_gil() -> bool
- func: view_holds_gil(Tensor(a) x, int allocate=0) -> Tensor(a)?
- func: always_holds_gil(Tensor x) -> bool
  release_gil: false
- func: never_holds_gil() -> bool
  release_gil: true
