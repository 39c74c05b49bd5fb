- func: rms_norm(Tensor x, Tensor weight, *, float eps=1e-6) -> Tensor
  doc: Divide each row by its root mean square, and multiply it by `weight`.
  dtypes: &floats
    T: [float32, float64, float16, bfloat16]
  tensors:
    x: T[..., d] contiguous
    weight: T[d] contiguous
    result: T[..., d]
  requires:
    - d > 0
  dispatch:
    CPU: rms_norm_cpu
    CUDA: rms_norm_cuda
  backward:
    x, weight: rms_norm_backward(grad, x, weight, eps)

- func: rms_norm_backward(Tensor grad, Tensor x, Tensor weight, float eps) -> (Tensor grad_x, Tensor grad_weight)
  dtypes: *floats
  tensors:
    grad: T[..., d] contiguous
    x: T[..., d] contiguous
    weight: T[d] contiguous
    grad_x: T[..., d]
    grad_weight: T[d]
  requires:
    - d > 0
  dispatch:
    CPU: rms_norm_backward_cpu
    CUDA: rms_norm_backward_cuda

- func: silu_and_mul(Tensor x) -> Tensor
  doc: Multiply the SiLU of each row's first half by its second half.
  dtypes: *floats
  tensors:
    x: T[..., 2 * d] contiguous
    result: T[..., d]
  dispatch:
    CPU: silu_and_mul_cpu
    CUDA: silu_and_mul_cuda
  backward:
    x: silu_and_mul_backward(grad, x)

- func: silu_and_mul_backward(Tensor grad, Tensor x) -> Tensor
  dtypes: *floats
  tensors:
    grad: T[..., d] contiguous
    x: T[..., 2 * d] contiguous
    result: T[..., 2 * d]
  dispatch:
    CPU: silu_and_mul_backward_cpu
    CUDA: silu_and_mul_backward_cuda

- func: rotary_embedding_(Tensor positions, Tensor(a!) query, Tensor(b!)? key, Tensor cos_sin) -> ()
  doc: >-
    Rotate each head of `query` and `key` in place, pairing its two halves.
    Row `p` of `cos_sin` holds the cosines and then the sines for position `p`.
    A position outside it raises on the CPU; on CUDA, that token is left as it is.
  dtypes: *floats
  tensors:
    positions: int64[n] contiguous
    query: T[n, query_heads * d] | T[n, query_heads, d] contiguous
    key: T[n, key_heads * d] | T[n, key_heads, d] contiguous
    cos_sin: T[_, d] contiguous
  requires:
    - d > 0 and d % 2 == 0
  dispatch:
    CPU: rotary_embedding_cpu
    CUDA: rotary_embedding_cuda

- func: quantize_rows(Tensor x) -> (Tensor values, Tensor scales)
  doc: Scale each row so that its largest magnitude is float8's, 448. Then `x ~ values * scales`.
  dtypes:
    T: [float32, float16, bfloat16]
  tensors:
    x: T[..., d] contiguous
    values: float8_e4m3fn[..., d]
    scales: float32[..., 1]
  dispatch:
    CPU: quantize_rows_cpu
    CUDA: quantize_rows_cuda

- func: write_cache_(Tensor(a!) cache, Tensor tokens, Tensor slots) -> Tensor(a!)
  doc: >-
    Store token `i` in slot `slots[i]` of a paged cache. A negative slot marks padding.
    One past the end raises on the CPU; on CUDA, that token is dropped.
  dtypes:
    T, C: [[float32, float32], [float16, float16], [bfloat16, bfloat16], [float16, float8_e4m3fn]]
  tensors:
    cache: C[pages, page_size, heads, d] strides(_, _, _, 1)
    tokens: T[n, heads, d] strides(_, d, 1)
    slots: int64[n] contiguous
  dispatch:
    CPU: write_cache_cpu
    CUDA: write_cache_cuda

- func: nms(Tensor boxes, Tensor scores, float iou_threshold) -> Tensor
  doc: >-
    Return the indices of the (x1, y1, x2, y2) boxes that overlap no better-scoring kept box by
    more than `iou_threshold`, best first.
  dtypes:
    T: [float32, float64]
  tensors:
    boxes: T[n, 4] contiguous
    scores: T[n] contiguous
    result: int64[?]
  requires:
    - 0 <= iou_threshold <= 1
  dispatch:
    CPU: nms_cpu
    CUDA: nms_cuda
  backward:
    boxes, scores: non_differentiable
