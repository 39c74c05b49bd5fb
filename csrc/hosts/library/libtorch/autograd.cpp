#include "opwright/hosts/library/libtorch/autograd.h"

#include <cstddef>

#include "opwright/hosts/libtorch_symbols.h"

namespace opwright::library::libtorch::autograd {
namespace {

// Room for a torch::CppFunction. Having a destructor, it is returned through a pointer as that is.
struct Function {
  ~Function();

  alignas(std::max_align_t) std::byte bytes[1024];
};

struct Symbols {
  Function (*not_implemented)();
  void (*destroy)(Function*);
  LibraryHandle (*impl)(LibraryHandle, const char*, Function*, int register_or_verify);
  bool (*requires_grad)(const void* tensor_impl);
  void (*bump_version)(TensorHandle);
};

constinit Symbols symbols{};

Function::~Function() { symbols.destroy(this); }

// A handle points to an at::Tensor, which is a pointer to its TensorImpl.
const void* impl_of(TensorHandle tensor) { return *reinterpret_cast<const void* const*>(tensor); }

// Shows that a handle is what those functions take.
bool reads_tensors(const Symbols& found) {
  TensorHandle probe = nullptr;
  if (shim.aoti_torch_empty_strided(0, nullptr, nullptr, number_of(kFloat32), kCpuType, -1,
                                    &probe) != 0) {
    return false;
  }
  const bool follows = !found.requires_grad(impl_of(probe)) &&
                       shim.torch_set_requires_grad(probe, true) == 0 &&
                       found.requires_grad(impl_of(probe));
  shim.aoti_torch_delete_tensor_object(probe);
  return follows;
}

}  // namespace

bool load() {
  using namespace ::opwright::libtorch::symbols;
  Symbols found{};
  const bool has_all = find_function(found.not_implemented, kNotImplemented) &&
                       find_function(found.destroy, kDestroyFunction) &&
                       find_function(found.impl, kRegisterFunction) &&
                       find_function(found.requires_grad, kRequiresGrad) &&
                       find_function(found.bump_version, kBumpVersion);
  if (!has_all || !reads_tensors(found)) return false;
  symbols = found;
  return true;
}

void refuse_derivatives(LibraryHandle at_autograd_key, const char* name) {
  Function kernel = symbols.not_implemented();
  symbols.impl(at_autograd_key, name, &kernel, 0);
}

bool requires_grad(TensorHandle tensor) {
  return symbols.requires_grad != nullptr && symbols.requires_grad(impl_of(tensor));
}

void count_write(TensorHandle tensor) {
  if (symbols.bump_version != nullptr) symbols.bump_version(tensor);
}

}  // namespace opwright::library::libtorch::autograd
