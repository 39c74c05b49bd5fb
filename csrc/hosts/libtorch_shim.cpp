#include "opwright/hosts/libtorch_shim.h"

#include <dlfcn.h>

#include <atomic>
#include <mutex>

#include "opwright/core/platform/error.h"

namespace opwright::libtorch {
namespace {

// Python loads libtorch with RTLD_LOCAL, so only a handle finds its symbols.
void* loaded_library(const char* name) { return dlopen(name, RTLD_NOW | RTLD_NOLOAD); }

// Null until the process has it.
void* cpu_library() {
  static std::atomic<void*> library = nullptr;
  if (library == nullptr) library = loaded_library("libtorch_cpu.so");
  return library;
}

template <class Function>
void bind_function(void* library, const char* name, Function*& pointer) {
  pointer = reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

constinit Shim shim;

#define OPWRIGHT_BIND(name, ...) bind_function(library, #name, found.name);
#define OPWRIGHT_REQUIRE(name, ...) \
  if (shim.name == nullptr) return #name;

bool load_shim() {
  void* library = cpu_library();
  if (library == nullptr) return false;
  static std::once_flag once;
  std::call_once(once, [library, &found = shim] {
    OPWRIGHT_SHIM_FUNCTIONS(OPWRIGHT_BIND)
    OPWRIGHT_NEWER_SHIM_FUNCTIONS(OPWRIGHT_BIND)
  });
  return true;
}

const char* missing_function() {
  OPWRIGHT_SHIM_FUNCTIONS(OPWRIGHT_REQUIRE)
  return nullptr;
}

const CudaShim& cuda_shim() {
  static const CudaShim functions = [] {
    void* library = loaded_library("libtorch_cuda.so");
    if (library == nullptr)
      fail(ErrorKind::Runtime, "this process has not loaded libtorch_cuda.so");
    CudaShim found;
    OPWRIGHT_CUDA_SHIM_FUNCTIONS(OPWRIGHT_BIND)
    return found;
  }();
  return functions;
}

#undef OPWRIGHT_BIND
#undef OPWRIGHT_REQUIRE

void* find_symbol(const char* name) {
  void* library = cpu_library();
  return library != nullptr ? dlsym(library, name) : nullptr;
}

}  // namespace opwright::libtorch
