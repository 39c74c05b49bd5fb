// The same operator, exported through tvm-ffi.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>

namespace {
void arrays(tvm::ffi::TensorView, tvm::ffi::TensorView, tvm::ffi::TensorView) {}
}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(arrays, arrays);
