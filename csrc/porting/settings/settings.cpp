// PyTorch's global settings. libtorch is asked if the process has it, and is never loaded.
#include <dlfcn.h>

#include <atomic>

#include "opwright/porting/stubs/stub.h"

namespace opwright::aten {

namespace {

// Null until the process has PyTorch.
void* libtorch() {
  static std::atomic<void*> library = nullptr;
  if (library == nullptr) library = dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD);
  return library;
}

template <class Function>
Function* libtorch_function(const char* symbol) {
  void* found = dlsym(libtorch(), symbol);
  TORCH_CHECK(found != nullptr, "this version of PyTorch has no function ", symbol);
  return reinterpret_cast<Function*>(found);
}

// Each answer must be a `bool`, and the first time that it is given, Python's too, if that has
// PyTorch. Only the functions' results could change under the same symbols.
void prove_deterministic_flag(uint8_t answer) {
  static std::atomic<bool> is_proved[2];
  static internal::Stub is_imported("sys:modules.__contains__");
  static internal::Stub ask("torch:are_deterministic_algorithms_enabled");
  if (answer <= 1 && is_proved[answer]) return;
  const bool can_ask =
      internal::Stub::call_in_python != nullptr && is_imported({"torch"}).as<bool>();
  TORCH_CHECK(
      answer <= 1 && (!can_ask || ask().as<bool>() == (answer == 1)),
      "this version of PyTorch does not tell whether it is set to deterministic algorithms");
  is_proved[answer] = true;
}

}  // namespace

// The stable C interface cannot be asked for it, but can make an empty tensor that has it.
ScalarType get_default_dtype_as_scalartype() {
  if (libtorch() == nullptr) return kFloat;
  static const auto call =
      libtorch_function<int32_t(const char*, const char*, void**)>("aoti_torch_call_dispatcher");
  static const auto dtype_of = libtorch_function<int32_t(void*, int32_t*)>("aoti_torch_get_dtype");
  static const auto destroy = libtorch_function<int32_t(void*)>("aoti_torch_delete_tensor_object");
  void* stack[5] = {};  // a length of 0 and four absent options, and then the result
  TORCH_CHECK(call("aten::hann_window", "", stack) == 0, "PyTorch did not give its default dtype");
  int32_t number = 0;
  dtype_of(stack[0], &number);
  destroy(stack[0]);
  return static_cast<ScalarType>(number);
}

// Nothing in that interface shows this flag, and a kernel may run with no Python. So two public C++
// functions are called, whose symbols hold their parameters' types; a release without them raises.
bool Context::deterministicAlgorithms() const {
  if (libtorch() == nullptr) return false;
  static const auto context = libtorch_function<void*()>("_ZN2at13globalContextEv");
  static const auto get =
      libtorch_function<uint8_t(void*)>("_ZNK2at7Context23deterministicAlgorithmsEv");
  const uint8_t answer = get(context());
  prove_deterministic_flag(answer);
  return answer == 1;
}

}  // namespace opwright::aten
