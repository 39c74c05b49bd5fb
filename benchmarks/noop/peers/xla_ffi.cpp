// Handlers that do nothing, written as XLA's documentation has them.
#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

static ffi::Error unary(ffi::Buffer<ffi::F32> /*x*/, ffi::ResultBuffer<ffi::F32> /*result*/) {
  return ffi::Error::Success();
}

static ffi::Error resized(ffi::RemainingArgs /*parts*/, int64_t /*count*/,
                          std::string_view /*mode*/, ffi::ResultBuffer<ffi::F32> /*result*/) {
  return ffi::Error::Success();
}

#pragma GCC visibility push(default)
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    Unary, unary, ffi::Ffi::Bind().Arg<ffi::Buffer<ffi::F32>>().Ret<ffi::Buffer<ffi::F32>>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(Resized, resized,
                              ffi::Ffi::Bind()
                                  .RemainingArgs()
                                  .Attr<int64_t>("count")
                                  .Attr<std::string_view>("mode")
                                  .Ret<ffi::Buffer<ffi::F32>>());
#pragma GCC visibility pop
