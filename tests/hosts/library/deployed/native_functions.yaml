- func: scale(Tensor x, Tensor weight, Tensor? bias=None, *, float by=0.1) -> Tensor
  doc: by * x * weight + bias. A comment's end, */, and a backslash are only text \
  dtypes:
    T: [float32, float64]
  tensors:
    x: T[..., d] contiguous
    weight, bias: T[d] contiguous
    result: T[..., d]
  accepts: {x: copy}
  backward:
    x: scale(grad, weight, by=by)

- func: first_half(Tensor x) -> Tensor
  tensors: {x: "float32[2 * n, d] contiguous", result: "float32[n, d]"}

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

- func: negate_(Tensor(a!) x) -> Tensor(a!)
  tensors: {x: "float32[...] contiguous"}

- func: extremes(Tensor x, bool with_lowest=True) -> (Tensor? lowest, Tensor highest, Tensor where)
  tensors:
    x: float32[n] contiguous
    lowest: float32[] if with_lowest
    highest: float32[]
    where: int32[]

- func: positives(Tensor x) -> (Tensor kept, Tensor count)
  tensors: {x: "float32[n] contiguous", kept: "float32[? <= n]", count: "int64[]"}

- func: to_last(Tensor image) -> Tensor
  tensors: {image: "float32[n, c, h, w] contiguous", result: "float32[n, c, h, w] channels_last"}

- func: noise(Tensor x, Generator? generator=None) -> Tensor
  tensors: {x: "float32[...] contiguous", result: "float32[...]"}

- func: recall(Tensor x) -> Tensor
  doc: x[0], packed again only for another tensor; x[1] of the call before; that call's result[0].
  tensors: {x: "float32[2] contiguous", result: "float32[3]"}

- func: require_positive(Tensor x) -> ()
  tensors: {x: "float32[...] contiguous"}

- func: spell(Tensor x, int[2] pair=3, float[]? reals=None, str text="", str? note="n", ScalarType? dtype=None, MemoryFormat? format=None, Device? device=None, int? maybe=None, bool flag=False) -> Tensor
  doc: The text of the arguments, as the kernel got them.
  tensors: {x: "float32[_]", result: "uint8[128] zeroed"}

- func: spell.number(Tensor x, Scalar s, complex z) -> Tensor
  tensors: {x: "float32[_]", result: "uint8[128] zeroed"}
  dispatch: {CPU: spell_number}

- func: leaky(Tensor x, float slope=0.5, bool flipped=False) -> Tensor
  tensors: {x: "float32[...] contiguous", result: "float32[...]"}
  onnx: LeakyRelu(Mul(x, Cast(-1 if flipped else 1, to=float32)), alpha=slope)

- func: widen(Tensor x) -> Tensor
  tensors: {x: "float32[...] contiguous", result: "float64[...]"}
  onnx: Cast

# These have no contract.
- func: copies(Tensor x, int count) -> Tensor[]
- func: survey(Tensor x) -> (float total, int count, bool is_empty, str dtype, int[] shape)
- func: itself(Tensor(a) x) -> Tensor(a)
