// What ATen's dtypes, numbers and context need compiled.
#include "opwright/toolkit/aten/scalars.h"

#include <dlfcn.h>

#include <atomic>

#include "opwright/toolkit/aten/options.h"

namespace opwright {

ScalarType from_aten(aten::ScalarType type) {
  switch (static_cast<int>(type)) {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, ...) \
  case number:                                                            \
    return ScalarType::enumerator;
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
    default:
      fail(ErrorKind::Runtime, "there is no dtype with the number ", static_cast<int>(type));
  }
}

const char* aten::toString(ScalarType type) {
  switch (type) {
#define OPWRIGHT_ROW(name, ours, T) \
  case ScalarType::name:            \
    return #name;
    OPWRIGHT_ATEN_DTYPES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
  }
  return to_string(from_aten(type));
}

// A finite number may not become infinite, and a negative integer wraps into a byte.
Scalar aten::Scalar::fitted_to(ScalarType type) const {
  const double most = type == kHalf       ? double{std::numeric_limits<Half>::max()}
                      : type == kBFloat16 ? double{std::numeric_limits<BFloat16>::max()}
                      : type == kFloat    ? std::numeric_limits<float>::max()
                                          : INFINITY;
  TORCH_CHECK(!(std::fabs(real()) > most) || std::isinf(real()), real(), " does not fit ", type);
  const bool wraps = type == kByte && kind() == Kind::Int && real() < 0 && real() >= -UINT8_MAX;
  return wraps ? Base(static_cast<uint8_t>(static_cast<int>(real()))) : Base(*this);
}

void aten::Scalar::store_as(ScalarType type, void* element) const {
  internal::as_aten([&] { fitted_to(type).store(from_aten(type), element); });
}

// The flag lives in libtorch, which is asked if the process has it, and never loaded.
bool aten::Context::deterministicAlgorithms() const {
  static std::atomic<void*> library = nullptr;
  if (library == nullptr) library = dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return false;
  static const auto context =
      reinterpret_cast<void* (*)()>(dlsym(library, "_ZN2at13globalContextEv"));
  static const auto flag = reinterpret_cast<bool (*)(void*)>(
      dlsym(library, "_ZNK2at7Context23deterministicAlgorithmsEv"));
  TORCH_CHECK(
      context != nullptr && flag != nullptr,
      "this version of PyTorch does not tell whether it is set to deterministic algorithms");
  return flag(context());
}

}  // namespace opwright
