- func: leaky(Tensor x, float slope=0.5) -> Tensor
  dtypes:
    T: [float16, float32]
  elementwise: leaky

- func: cast_to(Tensor x, ScalarType dtype, *, int[] shape=[-1]) -> Tensor
  accepts: {x: data}

- func: stop_at(int n, int index) -> ()
