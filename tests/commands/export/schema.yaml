- func: scale(Tensor self,int[2] by=1, *, str? unit=None)->(Tensor values, Tensor)
  variants: method, function
  dispatch:
    CPU, MPS: scale_cpu
  autogen: scale.out

- func: lib::fill_.hex(Tensor! x, int mask=0xff) -> ()
