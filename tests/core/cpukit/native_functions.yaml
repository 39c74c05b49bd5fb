# Operators that show what an author's CPU kernel sees of threads, small floats and instruction sets.

- func: ranges(int begin, int end, int grain) -> int[]
- func: nested_sum(int outer, int inner) -> int
- func: throw_at(int index, int count) -> ()
- func: horner(Tensor x) -> Tensor
  dtypes:
    T: [float16, bfloat16, float8_e4m3fn, float8_e5m2]
  tensors:
    x: T[n] contiguous
    result: T[n]
- func: limits(ScalarType dtype) -> float[]
- func: register_widths() -> int[]
- func: polynomial(Tensor x) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[n]"}
- func: smallest_halved(int count) -> Tensor
- func: product(Tensor a, Tensor b) -> Tensor
  dtypes: {T: [complex64, complex128]}
  elementwise: product
- func: quota_under(str root) -> int
