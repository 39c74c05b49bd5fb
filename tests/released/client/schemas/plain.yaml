- func: ramp(int n, *, Device? device=None) -> Tensor
  doc: Count up in steps.
  device_check: NoCheck
  device_guard: False
  release_gil: True
  tags: [core]
  dispatch:
    CompositeExplicitAutograd: make::ramp

- func: total(Tensor self, Scalar start=0, *, bool non_blocking=False) -> float
  variants: function, method
  accepts: {self: data}
  deprecated_kwargs:
    async: non_blocking
    begin: {use: start, since: "0.1", remove_in: "2.0"}
  deprecated_signatures:
    - func: total(Scalar start, Tensor self)
      remove_in: "2.0"

- func: echo(int[2] pair=1, str text="a", complex z=2j, float? maybe=None, ScalarType dtype=float16, Layout layout=strided, MemoryFormat format=channels_last, Device device="cpu", SymInt n=Mean, Generator? generator=None) -> (int[] pair, str text, complex z, float? maybe, ScalarType dtype, Layout layout, MemoryFormat format, Device device, Scalar n)
  python_module: inner

- func: count.copy(Tensor x) -> int
  accepts: {x: copy}
  dispatch:
    CPU, CUDA: count
- func: count.list(Tensor[] xs, Tensor? more) -> int
- func: count_array(Tensor x) -> int
  accepts: {x: ndarray}
  manual_cpp_binding: True
  dispatch:
    CPU, CUDA: count

- func: reversed(Tensor self) -> Tensor
  autogen: reversed.out
  dispatch:
    CPU: reversed_cpu

- func: contiguous(Tensor(a) self) -> Tensor(a)
  variants: function, method
  onnx: Identity
  torch_fallback: contiguous

- func: shift.out(Tensor self, float by, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  structured_inherits: TensorIteratorBase
  dispatch:
    CPU: shift_out_cpu
- func: shift(Tensor self, float by) -> Tensor
  structured_delegate: shift.out
- func: shift_(Tensor(a!) self, float by) -> Tensor(a!)
  structured_delegate: shift.out

- func: complain(int how) -> ()

- func: __getitem__(Tensor(a) self, Any key) -> Tensor(a)
  variants: method
  accepts: {key: subscript}

- func: unported(Tensor x) -> Tensor
  precomputed: [x -> Tensor x]
  cpp_no_default_args: []
  category_override: factory
  use_const_ref_for_mutable_tensors: True
  manual_kernel_registration: True
  dispatch:
    CPU, HIP, XLA, MSNPU, MKLDNN, OpenGL, OpenCL, IDEEP, Meta: unported
    SparseCPU, SparseCUDA, SparseHIP, QuantizedCPU, QuantizedCUDA, MPS: unported
