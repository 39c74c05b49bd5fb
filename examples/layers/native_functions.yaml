- func: rms_norm(Tensor x, Tensor weight, *, float eps=1e-6) -> Tensor
  doc: Divide each row by its root mean square, and multiply it by `weight`.
  dtypes: &floats
    T: [float32, float64, float16, bfloat16]
  tensors:
    x: T[..., d] contiguous
    weight: T[d] contiguous
    result: T[..., d]
  accepts: {x: copy, weight: copy}
  requires:
    - d > 0
  dispatch:
    CPU: rms_norm_cpu
    CUDA: rms_norm_cuda
  backward:
    x, weight: rms_norm_backward(grad, x, weight, eps)
  tangents:
    result: >-
      rms_norm(x, weight_t, eps=eps)
      + (weight * x_t - result * xp.mean(x * x_t, axis=-1, keepdims=True)
         / xp.sqrt(xp.mean(x * x, axis=-1, keepdims=True) + eps))
      / xp.sqrt(xp.mean(x * x, axis=-1, keepdims=True) + eps)
  batchable: true
  autocast: float32

- func: rms_norm_backward(Tensor grad, Tensor x, Tensor weight, float eps) -> (Tensor grad_x, Tensor grad_weight)
  dtypes: *floats
  tensors:
    grad: T[..., d] contiguous
    x: T[..., d] contiguous
    weight: T[d] contiguous
    grad_x: T[..., d]
    grad_weight: T[d]
  accepts: {grad: copy, x: copy, weight: copy}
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
  accepts: {x: copy}
  dispatch:
    CPU: silu_and_mul_cpu
    CUDA: silu_and_mul_cuda
  backward:
    x: silu_and_mul_backward(grad, x)
  batchable: true

- func: silu_and_mul_backward(Tensor grad, Tensor x) -> Tensor
  dtypes: *floats
  tensors:
    grad: T[..., d] contiguous
    x: T[..., 2 * d] contiguous
    result: T[..., 2 * d]
  accepts: {grad: copy, x: copy}
  dispatch:
    CPU: silu_and_mul_backward_cpu
    CUDA: silu_and_mul_backward_cuda
  batchable: true

- func: rotary_embedding_(Tensor positions, Tensor(a!) query, Tensor(b!)? key, Tensor cos_sin) -> ()
  doc: >-
    Rotate each head of `query` and `key` in place, pairing its two halves.
    Row `p` of `cos_sin` holds the cosines and then the sines for position `p`.
    A position outside it raises on the CPU; on CUDA, that token is left as it is.
  dtypes: *floats
  tensors:
    positions: int64[n]
    query: T[n, query_heads * d] | T[n, query_heads, d] contiguous
    key: T[n, key_heads * d] | T[n, key_heads, d] contiguous
    cos_sin: T[_, d]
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
  accepts: {x: copy}
  dispatch:
    CPU: quantize_rows_cpu
    CUDA: quantize_rows_cuda
  batchable: true

- func: write_cache_(Tensor(a!) cache, Tensor tokens, Tensor slots) -> Tensor(a!)
  doc: >-
    Store token `i` in slot `slots[i]` of a paged cache. A negative slot marks padding.
    One past the end raises on the CPU; on CUDA, that token is dropped.
  dtypes:
    T, C: [[float32, float32], [float16, float16], [bfloat16, bfloat16], [float16, float8_e4m3fn]]
  tensors:
    cache: C[pages, page_size, heads, d] strides(_, _, _, 1)
    tokens: T[n, heads, d] strides(_, _, 1)
    slots: int64[n]
  accepts: {tokens: copy}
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
    result: int64[? <= n]
  accepts: {boxes: copy, scores: copy}
  requires:
    - 0 <= iou_threshold <= 1
  dispatch:
    CPU: nms_cpu
    CUDA: nms_cuda
  backward:
    boxes, scores: non_differentiable

- func: roi_align(Tensor input, Tensor rois, int[2] output_size, float spatial_scale=1.0, int sampling_ratio=-1, bool aligned=False) -> Tensor
  doc: >-
    Pool each (image, x1, y1, x2, y2) region of `input` to `output_size`. A bin is the mean of
    `sampling_ratio` bilinear samples along each side; if that is not positive, of one for each
    pixel; and of no more than 1024. `aligned` puts pixels' centres at half-integer positions.
    An image outside the batch raises on the CPU; on CUDA, that region is zeros.
  dtypes: &regions
    T: [float32, float64, float16]
  tensors:
    input: T[n, c, h, w]
    rois: T[k, 5]
    result: T[k, c, output_size[0], output_size[1]] like(input)
  requires:
    - h > 0 and w > 0 and len(output_size) == 2
  dispatch:
    CPU: roi_align_cpu
    CUDA: roi_align_cuda
  backward:
    input: roi_align_backward(grad, rois, [n, c, h, w], spatial_scale, sampling_ratio, aligned)
    rois: non_differentiable
  onnx: >-
    RoiAlign(input, Gather(rois, [1, 2, 3, 4], axis=1), Cast(Gather(rois, 0, axis=1), to=int64),
             output_height=output_size[0], output_width=output_size[1],
             spatial_scale=spatial_scale, sampling_ratio=max(sampling_ratio, 0),
             coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel")

- func: roi_align_backward(Tensor grad, Tensor rois, SymInt[4] input_size, float spatial_scale, int sampling_ratio, bool aligned) -> Tensor
  dtypes: *regions
  tensors:
    grad: T[k, input_size[1], _, _]
    rois: T[k, 5]
    result: T[*input_size]
  requires:
    - len(input_size) == 4 and input_size[2] > 0 and input_size[3] > 0
  dispatch:
    CPU: roi_align_backward_cpu
    CUDA: roi_align_backward_cuda

- func: scatter_max(Tensor src, Tensor index, int dim, SymInt size) -> (Tensor values, Tensor arg)
  doc: >-
    For each of `size` groups along `dim`, find the greatest element of `src` whose `index` names
    that group, and its first position. An empty group gets 0, and the length of `dim`.
    An index out of range raises on the CPU; on CUDA, that element is left out.
  dtypes: &groups
    T: {CPU: [float32, float64], CUDA: [float32, float64, float16]}
  tensors:
    src: T[*before, length @ dim, *after] contiguous
    index: int64[*before, length, *after] contiguous
    values: T[*before, size, *after]
    arg: int64[*before, size, *after]
  accepts: {src: copy, index: copy}
  dimensions: {length: length, inner: prod(after)}
  dispatch:
    CPU: scatter_max_cpu
    CUDA: scatter_max_cuda
  backward:
    src: scatter_max_backward(grad0, index, arg, dim)

- func: scatter_max_backward(Tensor grad, Tensor index, Tensor arg, int dim) -> Tensor
  dtypes: *groups
  tensors:
    grad: T[*before, size @ dim, *after] contiguous
    index: int64[*before, length, *after] contiguous
    arg: int64[*before, size, *after] contiguous
    result: T[*before, length, *after]
  accepts: {grad: copy, index: copy, arg: copy}
  dimensions: {length: length, size: size, inner: prod(after)}
  dispatch:
    CPU: scatter_max_backward_cpu
    CUDA: scatter_max_backward_cuda

- func: causal_conv(Tensor x, Tensor weight, Tensor? bias=None, *, bool silu=False, float dropout=0.0, Generator? generator=None) -> Tensor
  doc: >-
    Convolve each channel of a (batch, channels, length) `x` with its own last few values, add `bias`,
    apply SiLU if asked to, and then zero a fraction `dropout` of the elements and scale up the rest.
  tags: nondeterministic_seeded
  dtypes:
    T: [float32, bfloat16]
  tensors:
    x: T[b, d, length]
    weight: T[d, width]
    bias: T[d]
    result: T[b, d, length] like(x)
  requires:
    - 0 <= dropout <= 1
  specialize: {width: [2, 3, 4], silu: [false, true]}
  dispatch:
    CPU: causal_conv_cpu
    CUDA: causal_conv_cuda
