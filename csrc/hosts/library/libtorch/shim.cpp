#include "opwright/hosts/library/libtorch/shim.h"

#include <dlfcn.h>

#include "opwright/core/platform/error.h"

namespace opwright::library::libtorch {
namespace {

constinit void* cpu_library = nullptr;

// Python loads libtorch with RTLD_LOCAL, so only a handle finds its symbols.
void* loaded(const char* name) {
  void* handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
  if (handle == nullptr) fail(ErrorKind::Runtime, "this process has not loaded ", name);
  return handle;
}

template <class Function>
void bind(void* from, const char* name, Function*& pointer, bool is_required) {
  pointer = reinterpret_cast<Function*>(dlsym(from, name));
  if (pointer == nullptr && is_required) {
    fail(ErrorKind::NotImplemented, "this libtorch has no ", name, ": use 2.10 or later");
  }
}

}  // namespace

constinit Shim shim;

bool is_loaded() { return dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD) != nullptr; }

#define OPWRIGHT_REQUIRE(name, ...) bind(from, #name, found.name, true);
#define OPWRIGHT_LOOK_FOR(name, ...) bind(from, #name, found.name, false);

void load_shim() {
  void* from = cpu_library = loaded("libtorch_cpu.so");
  Shim found;
  OPWRIGHT_SHIM_FUNCTIONS(OPWRIGHT_REQUIRE)
  OPWRIGHT_NEWER_SHIM_FUNCTIONS(OPWRIGHT_LOOK_FOR)
  shim = found;
}

const CudaShim& cuda_shim() {
  static const CudaShim functions = [] {
    void* from = loaded("libtorch_cuda.so");
    CudaShim found;
    OPWRIGHT_CUDA_SHIM_FUNCTIONS(OPWRIGHT_REQUIRE)
    return found;
  }();
  return functions;
}

#undef OPWRIGHT_REQUIRE
#undef OPWRIGHT_LOOK_FOR

void* find_symbol(const char* name) { return dlsym(cpu_library, name); }

}  // namespace opwright::library::libtorch
