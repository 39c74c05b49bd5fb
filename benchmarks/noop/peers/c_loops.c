/* Calls `product` from C, `count` times, in the library and in its tvm-ffi peer. No shape
 * comes again for hundreds of calls. */
#include <tvm/ffi/c_api.h>

#include "noop.h"

int __tvm_ffi_product(void* self, const TVMFFIAny* arguments, int32_t count, TVMFFIAny* result);

enum { SHAPES = 256 };

static float data[3][18 * 18];
static int64_t shapes[SHAPES][2];
static int64_t strides[SHAPES][2];
static DLTensor tensors[SHAPES][3];

__attribute__((constructor)) static void make_tensors(void) {
  for (int i = 0; i < SHAPES; ++i) {
    shapes[i][0] = 2 + i / 16, shapes[i][1] = 2 + i % 16;
    strides[i][0] = shapes[i][1], strides[i][1] = 1;
    for (int j = 0; j < 3; ++j) {
      tensors[i][j] =
          (DLTensor){data[j], {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shapes[i], strides[i], 0};
    }
  }
}

int call_library(int count) {
  int status = 0;
  while (count-- > 0) {
    const DLTensor* three = tensors[count % SHAPES];
    status |= noop_product(three, three + 1, 1e-6, three + 2);
  }
  return status;
}

int call_peer(int count) {
  TVMFFIObjectHandle function = 0;
  int status = TVMFFIFunctionCreate(0, __tvm_ffi_product, 0, &function);
  while (count-- > 0) {
    DLTensor* three = tensors[count % SHAPES];
    TVMFFIAny returned = {.type_index = kTVMFFINone};
    TVMFFIAny arguments[] = {{.type_index = kTVMFFIDLTensorPtr, .v_ptr = three},
                             {.type_index = kTVMFFIDLTensorPtr, .v_ptr = three + 1},
                             {.type_index = kTVMFFIFloat, .v_float64 = 1e-6},
                             {.type_index = kTVMFFIDLTensorPtr, .v_ptr = three + 2}};
    status |= TVMFFIFunctionCall(function, arguments, 4, &returned);
  }
  return status | TVMFFIObjectDecRef(function);
}
