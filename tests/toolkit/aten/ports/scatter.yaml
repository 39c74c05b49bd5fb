- func: scatter_any(Tensor src, Tensor index, int dim, int? dim_size, str reduce) -> (Tensor, Tensor?)
  dispatch: {CPU: scatter_cpu, CUDA: scatter_cuda}
- func: segment_coo(Tensor src, Tensor index, int? dim_size, str reduce) -> (Tensor, Tensor?)
  dispatch: {CPU: segment_coo_cpu, CUDA: segment_coo_cuda}
- func: segment_csr(Tensor src, Tensor indptr, str reduce) -> (Tensor, Tensor?)
  dispatch: {CPU: segment_csr_cpu, CUDA: segment_csr_cuda}

- func: gather_coo(Tensor src, Tensor index) -> Tensor
  dispatch: {CPU: gather_coo_cpu, CUDA: gather_coo_cuda}
  backward:
    src: segment_sum_coo(grad, index, src.shape[0])
- func: gather_csr(Tensor src, Tensor indptr) -> Tensor
  dispatch: {CPU: gather_csr_cpu, CUDA: gather_csr_cuda}
  backward:
    src: segment_sum_csr(grad, indptr)

- func: scatter_sum(Tensor src, Tensor index, int dim, int dim_size) -> Tensor
  dispatch: {CompositeExplicitAutograd: scatter_sum}
  backward:
    src: xp.take_along_axis(grad, index, axis=dim)
- func: scatter_max(Tensor src, Tensor index, int dim, int dim_size) -> Tensor
  dispatch: {CompositeExplicitAutograd: scatter_max}
  backward:
    src: xp.take_along_axis(grad, index, axis=dim) * (xp.take_along_axis(result, index, axis=dim) == src)
- func: segment_sum_coo(Tensor src, Tensor index, int dim_size) -> Tensor
  dispatch: {CompositeExplicitAutograd: segment_sum_coo}
  backward:
    src: gather_coo(grad, index)
- func: segment_sum_csr(Tensor src, Tensor indptr) -> Tensor
  dispatch: {CompositeExplicitAutograd: segment_sum_csr}
  backward:
    src: gather_csr(grad, indptr)
