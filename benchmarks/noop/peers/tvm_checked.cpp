// `product` through tvm-ffi, making by hand the checks that the library's C function makes.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/dtype.h>
#include <tvm/ffi/function.h>

#include <algorithm>

namespace {

using tvm::ffi::TensorView;

void check(const TensorView& tensor, const TensorView& x) {
  TVM_FFI_ICHECK((tensor.dtype() == DLDataType{kDLFloat, 32, 1}));
  TVM_FFI_ICHECK(tensor.device().device_type == kDLCPU);
  TVM_FFI_ICHECK(std::ranges::equal(tensor.shape(), x.shape()));
  TVM_FFI_ICHECK(tensor.IsContiguous());
  TVM_FFI_ICHECK(tensor.data_ptr() != nullptr);
  TVM_FFI_ICHECK(reinterpret_cast<uintptr_t>(tensor.data_ptr()) % sizeof(float) == 0);
}

bool are_apart(const TensorView& a, const TensorView& b) {
  const auto* first = static_cast<const float*>(a.data_ptr());
  const auto* second = static_cast<const float*>(b.data_ptr());
  return first + a.numel() <= second || second + b.numel() <= first;
}

void product(TensorView x, TensorView weight, double /*eps*/, TensorView result) {
  check(x, x);
  check(weight, x);
  check(result, x);
  TVM_FFI_ICHECK(are_apart(result, x) && are_apart(result, weight));
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(product, product);
