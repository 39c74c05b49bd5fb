// Defines the operators in PyTorch's dispatcher, and makes way for the package's Python side.
#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "opwright/core/platform/error.h"
#include "opwright/hosts/library/libtorch/autograd.h"
#include "opwright/hosts/library/libtorch/host.h"

namespace opwright::library::libtorch {
namespace {

struct Registry {
  std::mutex mutex;
  bool is_filled = false;
  // By schema. Deleting one of these withdraws its kernel.
  std::map<std::string, std::vector<LibraryHandle>> kernels;
};

// Never destroyed, since libtorch may call a kernel until the process ends.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void check(Status status, const char* what) {
  if (status != 0) fail(ErrorKind::Runtime, "libtorch refused ", what);
}

void refuse_transform(Word* /*stack*/, Word /*arguments*/, Word /*results*/) {
  throw std::runtime_error(
      "torch.func cannot follow an operator that writes until its package is imported");
}

void refuse_outside_inference(Word* /*stack*/, Word /*arguments*/, Word /*results*/) {
  throw std::runtime_error(
      "with this libtorch, the library alone cannot guard gradients: call in inference mode, or "
      "import its package");
}

// `_hand_over_<package>(str schema) -> bool`, which the package's PyTorch adapter calls. The
// definition stays, since models that are already loaded refer to it.
void hand_over(Word* stack, Word /*arguments*/, Word /*results*/) {
  auto* text = std::bit_cast<StringHandle>(stack[0]);
  const char* schema = nullptr;
  shim.torch_string_c_str(text, &schema);
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(schema);
  shim.torch_delete_string(text);
  stack[0] = found != registry().kernels.end() ? 1 : 0;
  if (stack[0] == 0) return;
  for (LibraryHandle each : std::exchange(found->second, {})) {
    shim.aoti_torch_delete_library_object(each);
  }
}

class Registrar {
 public:
  explicit Registrar(const char* space) : space_(space), guards_gradients_(autograd::load()) {
    check(shim.aoti_torch_library_init_fragment(space, __FILE__, __LINE__, &definitions_), space);
  }

  // A definition fails if the package's Python side, or another copy of the library, has made it.
  void add(const Export& each) {
    if (!define(each)) return;
    const std::string_view schema = each.torch_schema;
    const std::string name(schema.substr(0, schema.find('(')));
    std::vector<LibraryHandle>& kept = registry().kernels[each.torch_schema];
    kept.push_back(implement(name, "CompositeExplicitAutograd", each.torch_kernel));
    if (!guards_gradients_) {
      kept.push_back(implement(name, "Autograd", refuse_outside_inference));
      return;
    }
    autograd::refuse_derivatives(kept.emplace_back(at_key("Autograd")), name.c_str());
    // The kernel sees only the tensors inside a transform's wrappers, which require no grad.
    if (std::ranges::any_of(each.parameters, &Parameter::is_written)) {
      kept.push_back(implement(name, "FuncTorchDynamicLayerFrontMode", refuse_transform));
    }
  }

  void add_hand_over(const char* prefix) const {
    const std::string name = concat("_hand_over_", prefix);
    const std::string schema = name + "(str schema) -> bool";
    check(shim.aoti_torch_library_def(definitions_, schema.c_str()), schema.c_str());
    implement(name, "CompositeExplicitAutograd", hand_over);
  }

 private:
  bool define(const Export& each) const {
    if (shim.torch_library_def_with_tags == nullptr) {
      return shim.aoti_torch_library_def(definitions_, each.torch_schema) == 0;
    }
    const int32_t tags[] = {shim.torch_tag_pt2_compliant_tag(),
                            shim.torch_tag_needs_exact_strides(),
                            shim.torch_tag_nondeterministic_seeded()};
    return shim.torch_library_def_with_tags(definitions_, each.torch_schema, tags,
                                            each.is_random ? 3 : 2) == 0;
  }

  LibraryHandle at_key(const char* key) const {
    LibraryHandle handle = nullptr;
    check(shim.aoti_torch_library_init_impl(space_, key, __FILE__, __LINE__, &handle), key);
    return handle;
  }

  LibraryHandle implement(const std::string& name, const char* key, BoxedKernel* boxed) const {
    LibraryHandle handle = at_key(key);
    check(shim.torch_library_impl(handle, name.c_str(), boxed, kShimVersion), name.c_str());
    return handle;
  }

  const char* space_;
  bool guards_gradients_;
  LibraryHandle definitions_ = nullptr;
};

}  // namespace

void register_operators(const Library& library) {
  const std::scoped_lock lock(registry().mutex);
  if (registry().is_filled) return;
  if (!load_shim()) fail(ErrorKind::Runtime, "this process has not loaded libtorch_cpu.so");
  if (const char* name = missing_function()) {
    fail(ErrorKind::NotImplemented, "this libtorch has no ", name, ": use 2.10 or later");
  }
  registry().is_filled = true;
  Registrar registrar(library.torch_namespace);
  for (const Export* each : library.exports) {
    if (each->torch_schema != nullptr) registrar.add(*each);
  }
  if (!registry().kernels.empty()) registrar.add_hand_over(library.prefix);
}

bool register_if_loaded(const Library& library) noexcept {
  if (!load_shim()) return false;
  try {
    register_operators(library);
    return true;
  } catch (const std::exception& error) {
    warn(concat(library.package, "'s operators are not registered with PyTorch: ", error.what()));
    return false;
  }
}

}  // namespace opwright::library::libtorch
