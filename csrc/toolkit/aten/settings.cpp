// PyTorch's global settings. libtorch is asked if the process has it, and is never loaded.
#include <dlfcn.h>

#include <atomic>

#include "opwright/toolkit/aten/options.h"

namespace opwright::aten {

namespace {

// Null until the process has PyTorch.
void* libtorch() {
  static std::atomic<void*> library = nullptr;
  if (library == nullptr) library = dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD);
  return library;
}

// The stable C interface has none of these settings, so their public C++ functions are called.
template <class Function>
Function* libtorch_function(const char* symbol) {
  void* found = dlsym(libtorch(), symbol);
  TORCH_CHECK(found != nullptr, "this version of PyTorch has no function ", symbol);
  return reinterpret_cast<Function*>(found);
}

}  // namespace

ScalarType get_default_dtype_as_scalartype() {
  if (libtorch() == nullptr) return kFloat;
  static const auto get =
      libtorch_function<ScalarType()>("_ZN3c1031get_default_dtype_as_scalartypeEv");
  return get();
}

bool Context::deterministicAlgorithms() const {
  if (libtorch() == nullptr) return false;
  static const auto context = libtorch_function<void*()>("_ZN2at13globalContextEv");
  static const auto get =
      libtorch_function<bool(void*)>("_ZNK2at7Context23deterministicAlgorithmsEv");
  return get(context());
}

}  // namespace opwright::aten
