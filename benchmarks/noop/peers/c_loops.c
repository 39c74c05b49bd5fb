/* Calls `product` from C, `count` times, in the library and in its tvm-ffi peer. */
#include <tvm/ffi/c_api.h>

#include "noop.h"

int __tvm_ffi_product(void* self, const TVMFFIAny* arguments, int32_t count, TVMFFIAny* result);

static float data[3][16];
static int64_t shape[] = {4, 4};
static int64_t strides[] = {4, 1};

static DLTensor tensor(int index) {
  return (DLTensor){data[index], {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, strides, 0};
}

int call_library(int count) {
  const DLTensor x = tensor(0), weight = tensor(1), result = tensor(2);
  int status = 0;
  while (count-- > 0) status |= noop_product(&x, &weight, 1e-6, &result);
  return status;
}

int call_peer(int count) {
  DLTensor x = tensor(0), weight = tensor(1), result = tensor(2);
  TVMFFIObjectHandle function = 0;
  int status = TVMFFIFunctionCreate(0, __tvm_ffi_product, 0, &function);
  while (count-- > 0) {
    TVMFFIAny returned = {.type_index = kTVMFFINone};
    TVMFFIAny arguments[] = {{.type_index = kTVMFFIDLTensorPtr, .v_ptr = &x},
                             {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &weight},
                             {.type_index = kTVMFFIFloat, .v_float64 = 1e-6},
                             {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &result}};
    status |= TVMFFIFunctionCall(function, arguments, 4, &returned);
  }
  return status | TVMFFIObjectDecRef(function);
}
