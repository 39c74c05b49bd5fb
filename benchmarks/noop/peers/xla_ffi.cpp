// A handler that does nothing, written as XLA's documentation has it.
#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

static ffi::Error unary(ffi::Buffer<ffi::F32> /*x*/, ffi::ResultBuffer<ffi::F32> /*result*/) {
  return ffi::Error::Success();
}

#pragma GCC visibility push(default)
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    Unary, unary, ffi::Ffi::Bind().Arg<ffi::Buffer<ffi::F32>>().Ret<ffi::Buffer<ffi::F32>>());
#pragma GCC visibility pop
