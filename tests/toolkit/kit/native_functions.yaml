# Each operator hands one part of the toolkit to the tests.

- func: moved(Tensor there, Tensor(a) x) -> Tensor(a)
  device_check: NoCheck
- func: viewed(Tensor(a) x, str how, int[] numbers) -> Tensor(a)
- func: made(Tensor x, str how, ScalarType dtype, Scalar value=0) -> Tensor
- func: laid_out(Tensor(a) x, MemoryFormat format, bool always) -> Tensor(a)
- func: fill_with(Tensor(a!) x, Scalar value) -> ()
- func: copy_into(Tensor(a!) dst, Tensor src) -> ()
  device_check: NoCheck
- func: write_to_input(Tensor x, str how) -> ()
- func: plain_copy(Tensor(a!) dst, Tensor src) -> ()
- func: accumulator(ScalarType dtype) -> ScalarType
- func: element(Tensor x, int row, int column) -> float

- func: seeds(Tensor? like, int count, Generator? generator=None) -> int[]
- func: fixed_seeds(int seed, int count) -> int[]

# These have one body for both devices, in bodies.h.
- func: weighted_rows(Tensor x, Tensor? weight) -> Tensor
  dispatch: {CPU: weighted_rows_cpu, CUDA: weighted_rows_cuda}
- func: philox(Tensor(a!) out, int seed, int stream, int block) -> ()
  dispatch: {CPU: philox_cpu, CUDA: philox_cuda}
- func: update(Tensor(a!) cells, Tensor index, Tensor values, str how) -> Tensor
  dispatch: {CPU: update_cpu, CUDA: update_cuda}

- func: reduced(Tensor x, int[] block) -> Tensor
  dispatch: {CUDA: reduced}
- func: doubled(Tensor x) -> Tensor
  dispatch: {CUDA: doubled}
- func: draw_in_graph(Tensor x) -> ()
  dispatch: {CUDA: draw_in_graph}
- func: properties(Tensor x) -> int[]
  dispatch: {CUDA: properties}

- func: exp(Tensor x) -> Tensor
  dtypes: &wide {T: [float32, float64]}
  elementwise: exp
- func: expm1(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: expm1
- func: log(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: log
- func: log1p(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: log1p
- func: tanh(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: tanh
- func: erf(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: erf
- func: sigmoid(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: sigmoid
- func: rsqrt(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: rsqrt
- func: sin(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: sin
- func: cos(Tensor x) -> Tensor
  dtypes: *wide
  elementwise: cos
