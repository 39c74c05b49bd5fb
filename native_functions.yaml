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
    cast: true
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
  torch_fallback: aten.to.dtype_layout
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
  cast: true

- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor
  variants: function, method
  doc: Return a copy with the given options. An absent one is the tensor's own.
  device_guard: False
  accepts: {self: copy}
  cast: true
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
  onnx: Identity

# Writing into a tensor

- func: copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)
  variants: function, method
  doc: Broadcast and convert `src` into the tensor. The two may overlap, or be on different devices.
  device_check: NoCheck
  device_guard: False
  accepts: {src: copy}
  deprecated_kwargs: {async: non_blocking}
  dispatch:
    CUDA: copy_cuda
    CompositeExplicitAutograd: copy_any

- func: fill_(Tensor(a!) self, Scalar value) -> Tensor(a!)
  variants: function, method
  doc: Set every element to `value`, which must fit the dtype.
  dispatch:
    CompositeExplicitAutograd: fill_any

- func: fill_.Tensor(Tensor(a!) self, Tensor value) -> Tensor(a!)
  variants: function, method
  doc: Take the value from a tensor of no dimensions, converting it as `copy_` does.
  device_check: NoCheck
  device_guard: False
  dispatch:
    CompositeImplicitAutograd: fill_from_tensor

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

- func: view(Tensor(a) self, int[] size) -> Tensor(a)
  doc: Return a view with another shape, in which one size may be -1. The strides must allow it.
  <<: *view

- func: view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)
  doc: Read the same bytes as `dtype`. Another element size changes the last dimension.
  <<: *view

- func: reshape(Tensor(a) self, int[] shape) -> Tensor(a)
  doc: Return a view with another shape if the strides allow one, or else a copy.
  <<: *view

# Indexing

- func: __getitem__(Tensor(a) self, Any index) -> Tensor(a)
  variants: method
  doc: Return a view for integers, slices, `None` and `...`, and a copy for index tensors and masks.
  device_guard: False
  accepts: {index: subscript}
  dispatch:
    CompositeImplicitAutograd: get_item

- func: __setitem__(Tensor(a!) self, Any index, Tensor value) -> ()
  variants: method
  doc: Broadcast and convert `value` into the elements that `index` selects.
  device_check: NoCheck
  device_guard: False
  accepts: {index: subscript, value: data(self)}
  dispatch:
    CompositeImplicitAutograd: set_item

# Shorthands for a change of dtype

- func: type(Tensor(a) self, ScalarType dtype, bool non_blocking=False, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as `dtype`.
  <<: &cast
    variants: method
    device_guard: False
    cast: true

- func: bool(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as bool.
  <<: *cast

- func: byte(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as uint8.
  <<: *cast

- func: char(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as int8.
  <<: *cast

- func: short(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as int16.
  <<: *cast

- func: int(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as int32.
  <<: *cast

- func: long(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as int64.
  <<: *cast

- func: half(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as float16.
  <<: *cast

- func: bfloat16(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as bfloat16.
  <<: *cast

- func: float(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as float32.
  <<: *cast

- func: double(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)
  doc: Return this tensor as float64.
  <<: *cast

- func: _autocast_to_reduced_precision(Tensor(a) self, bool cuda_enabled, bool cpu_enabled, ScalarType cuda_dtype, ScalarType cpu_dtype) -> Tensor(a)
  doc: Cast float32 on an enabled type of device to that type's dtype, and return anything else as it is.
  <<: *cast

- func: _autocast_to_full_precision(Tensor(a) self, bool cuda_enabled, bool cpu_enabled) -> Tensor(a)
  doc: Cast float16 and bfloat16 on an enabled type of device to float32, and return anything else as it is.
  <<: *cast

# Tensors from data

- func: tensor(Tensor data, *, ScalarType? dtype=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a copy of a number, of nested sequences of numbers, or of any array.
  device_guard: False
  accepts: {data: data(dtype)}
  cast: true

- func: as_tensor(Tensor(a) data, ScalarType? dtype=None, Device? device=None) -> Tensor(a)
  doc: Like `tensor`, but share an array's memory when it needs no conversion.
  device_guard: False
  accepts: {data: data(dtype)}
  cast: true

- func: from_numpy(Tensor(a) array) -> Tensor(a)
  doc: Return a tensor over a NumPy array's own memory.
  accepts: {array: ndarray}

- func: new_tensor(Tensor self, Tensor data, *, ScalarType? dtype=None, Device? device=None, bool? pin_memory=None) -> Tensor
  variants: method
  doc: Return a copy of `data`, by default with this tensor's dtype and device.
  device_check: NoCheck
  device_guard: False
  accepts: {data: "data(dtype, self)"}

# Factories that take their defaults from a tensor

- func: new_empty(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return an uninitialised tensor. An absent option is this tensor's own.
  <<: &new
    variants: method
    device_guard: False

- func: new_empty_strided(Tensor self, int[] size, int[] stride, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return an uninitialised tensor with the given strides. An absent option is this tensor's own.
  <<: *new

- func: new_zeros(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor of zeros. An absent option is this tensor's own.
  <<: *new

- func: new_ones(Tensor self, int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor of ones. An absent option is this tensor's own.
  <<: *new

- func: new_full(Tensor self, int[] size, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  doc: Return a tensor filled with `fill_value`. An absent option is this tensor's own.
  <<: *new

- func: empty_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Return an uninitialised tensor with the shape of `self`, and by default its options.
  device_guard: False

- func: zeros_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Return zeros with the shape of `self`, and by default its options.
  device_guard: False

- func: ones_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Return ones with the shape of `self`, and by default its options.
  device_guard: False

- func: full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  doc: Return `fill_value` repeated in the shape of `self`, and by default with its options.
  device_guard: False

# Sparse tensors

- func: sparse_coo_tensor.indices(Tensor indices, Tensor values, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Return the smallest sparse tensor that has `values[i]` at the position `indices[:, i]`.
  <<: &entries
    device_check: NoCheck
    device_guard: False
    accepts: {indices: data(int64), values: data(dtype)}

- func: sparse_coo_tensor.indices_size(Tensor indices, Tensor values, int[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Give the size, inside which every position must lie.
  <<: *entries

- func: sparse_coo_tensor.size(int[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Give only the size, for a tensor with no entries.

- func: to_sparse(Tensor(a) self, int? sparse_dim=None) -> Tensor(a)
  variants: method
  doc: Return the non-zero elements as a sparse tensor, indexed by the first `sparse_dim` dimensions or by all.

- func: to_dense(Tensor(a) self, ScalarType? dtype=None) -> Tensor(a)
  variants: method
  doc: Return this tensor with the strided layout. Entries at the same position add.

- func: _indices(Tensor(a) self) -> Tensor(a)
  variants: method
  doc: Return the positions of a sparse tensor's entries, one in each column.

- func: _values(Tensor(a) self) -> Tensor(a)
  variants: method
  doc: Return the values of a sparse tensor's entries.

- func: _nnz(Tensor self) -> int
  variants: method
  doc: Return the number of entries that a sparse tensor stores.

- func: sparse_dim(Tensor self) -> int
  variants: method
  doc: Return how many leading dimensions the indices cover, which is 0 for a strided tensor.

- func: dense_dim(Tensor self) -> int
  variants: method
  doc: Return how many dimensions follow the sparse ones.

# Quantized tensors

- func: quantize_per_tensor(Tensor self, float scale, int zero_point, ScalarType dtype) -> Tensor
  doc: Store float32 values as `self / scale + zero_point`, rounded and clamped to qint8, quint8 or qint32.

- func: quantize_per_tensor.tensor_qparams(Tensor self, Tensor scale, Tensor zero_point, ScalarType dtype) -> Tensor
  doc: Take the scale and the zero point from tensors of one element.
  device_check: NoCheck

- func: quantize_per_channel(Tensor self, Tensor scales, Tensor zero_points, int axis, ScalarType dtype) -> Tensor
  doc: Quantize with a scale and a zero point for each index along `axis`.
  device_check: NoCheck

- func: dequantize(Tensor(a) self) -> Tensor(a)
  variants: function, method
  doc: Return the float32 values that the tensor stands for.

- func: int_repr(Tensor self) -> Tensor
  variants: function, method
  doc: Return a copy of the integers that a quantized tensor stores.

- func: q_scale(Tensor self) -> float
  variants: function, method
  doc: Return the scale of a tensor quantized per tensor.

- func: q_zero_point(Tensor self) -> int
  variants: function, method
  doc: Return the zero point of a tensor quantized per tensor.

- func: q_per_channel_scales(Tensor(a) self) -> Tensor(a)
  variants: function, method
  doc: Return the float64 scales of a tensor quantized per channel.

- func: q_per_channel_zero_points(Tensor(a) self) -> Tensor(a)
  variants: function, method
  doc: Return the int64 zero points of a tensor quantized per channel.

- func: q_per_channel_axis(Tensor self) -> int
  variants: function, method
  doc: Return the dimension along which a tensor is quantized per channel.
