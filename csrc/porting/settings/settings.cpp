// PyTorch's global settings. libtorch is asked if the process has it, and is never loaded.
#include <atomic>

#include "opwright/hosts/libtorch_shim.h"
#include "opwright/hosts/libtorch_symbols.h"
#include "opwright/porting/stubs/stub.h"

namespace opwright::aten {

namespace {

template <class Function>
Function* libtorch_function(const char* symbol) {
  Function* found = nullptr;
  TORCH_CHECK(libtorch::find_function(found, symbol), "this version of PyTorch has no ", symbol);
  return found;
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
  if (!libtorch::load_shim()) return kFloat;
  // Unlike `torch_call_dispatcher`, this is in 2.9 too.
  static const auto call =
      libtorch_function<int32_t(const char*, const char*, libtorch::TensorHandle*)>(
          "aoti_torch_call_dispatcher");
  libtorch::TensorHandle stack[5] = {};  // a length of 0 and four absent options, then the result
  TORCH_CHECK(call("aten::hann_window", "", stack) == 0, "PyTorch did not give its default dtype");
  int32_t number = 0;
  libtorch::shim.aoti_torch_get_dtype(stack[0], &number);
  libtorch::shim.aoti_torch_delete_tensor_object(stack[0]);
  return static_cast<ScalarType>(number);
}

// Nothing in that interface shows this flag.
bool Context::deterministicAlgorithms() const {
  if (!libtorch::load_shim()) return false;
  static const auto context = libtorch_function<void*()>(libtorch::symbols::kGlobalContext);
  static const auto get = libtorch_function<uint8_t(void*)>(libtorch::symbols::kIsDeterministic);
  const uint8_t answer = get(context());
  prove_deterministic_flag(answer);
  return answer == 1;
}

}  // namespace opwright::aten
