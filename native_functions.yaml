# The reference operators. After an edit, `opwright build` regenerates and recompiles.

# Conversion

- func: to.device(Tensor(a) self, Device? device=None, ScalarType? dtype=None, bool non_blocking=False, bool copy=False, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: >-
    Return the tensor with another device, dtype or memory format.
    If it has them already and `copy` is false, that is the tensor itself.
  <<: &to
    variants: function, method
    device_check: NoCheck
    device_guard: False
    accepts: {self: copy}
    deprecated_kwargs: {async: non_blocking}
    onnx: Cast
    torch_fallback: to

- func: to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Change the dtype, staying on the same device.
  <<: *to

- func: to.other(Tensor(a) self, Tensor tensor, bool non_blocking=False, bool copy=False, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Take the dtype and device of `tensor`.
  accepts: {self: copy, tensor: copy}
  <<: *to

- func: to.dtype_layout(Tensor(a) self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Give every option by keyword. The layout cannot change.
  <<: *to

- func: cpu(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  variants: method
  doc: Return this tensor on the CPU.
  device_guard: False
  onnx: Identity

- func: cuda(Tensor(a) self, Device? device=None, bool non_blocking=False, *, MemoryFormat? memory_format=None) -> Tensor(a)
  variants: method
  doc: Return this tensor on a CUDA device, by default the current one.
  device_guard: False
  deprecated_kwargs: {async: non_blocking}
  onnx: Identity

- func: type_as(Tensor(a) self, Tensor other) -> Tensor(a)
  variants: function, method
  doc: Return the tensor with the dtype and device of `other`.
  device_check: NoCheck
  device_guard: False
  accepts: {self: copy, other: copy}
  onnx: Cast

- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor
  variants: function, method
  doc: Return a copy with the given options. An absent one is the tensor's own.
  device_guard: False
  accepts: {self: copy}
  onnx: Cast
  dispatch:
    CompositeExplicitAutograd: to_copy_strided
    SparseCPU, SparseCUDA, SparseHIP: to_copy_sparse
    QuantizedCPU, QuantizedCUDA: to_copy_quantized

- func: clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor
  variants: function, method
  doc: Return a copy on the same device.
  device_guard: False
  accepts: {self: copy}
  onnx: Identity

- func: contiguous(Tensor(a) self, *, MemoryFormat memory_format=contiguous_format) -> Tensor(a)
  variants: function, method
  doc: Return the tensor itself if it is laid out in `memory_format`, or else a copy that is.
  device_guard: False
  accepts: {self: copy}
  onnx: Identity

- func: pin_memory(Tensor(a) self) -> Tensor(a)
  variants: function, method
  doc: Return a CPU tensor in page-locked memory, which CUDA can copy in the background.
  device_guard: False
  accepts: {self: copy}
  onnx: Identity

- func: is_pinned(Tensor self) -> bool
  variants: method
  doc: Return whether the tensor is in page-locked memory.
  device_guard: False

# Writing into a tensor

- func: copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)
  variants: function, method
  doc: Broadcast and convert `src` into the tensor. The two may overlap, or be on different devices.
  device_check: NoCheck
  device_guard: False
  accepts: {src: copy}
  deprecated_kwargs: {async: non_blocking}
  dispatch:
    CPU: copy_cpu
    Meta: copy_meta
    CompositeExplicitAutograd: copy_through_host

- func: fill_(Tensor(a!) self, Scalar value) -> Tensor(a!)
  variants: function, method
  doc: Set every element to `value`, which must fit the dtype.
  dispatch:
    CompositeExplicitAutograd: fill_by_copy

# Factories

- func: empty(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Return an uninitialised tensor, by default of float32 on the CPU.

- func: empty_strided(int[] size, int[] stride, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return an uninitialised tensor with the given strides.

- func: zeros(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor of zeros.

- func: ones(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor of ones.

- func: full(int[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor filled with `fill_value`, whose kind gives the default dtype.

# Views

- func: as_strided(Tensor(a) self, int[] size, int[] stride, int? storage_offset=None) -> Tensor(a)
  doc: Return any view that stays inside the tensor's storage.
  <<: &view
    variants: function, method
    device_guard: False

- func: permute(Tensor(a) self, int[] dims) -> Tensor(a)
  doc: Return a view with the dimensions in the order `dims`.
  <<: *view

- func: transpose(Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  doc: Return a view with two dimensions swapped.
  <<: *view

- func: expand(Tensor(a) self, int[] size) -> Tensor(a)
  doc: Return a view that repeats dimensions of size one. A size of -1 keeps a dimension as it is.
  <<: *view
