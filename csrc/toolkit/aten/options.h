// Devices, and the options that a factory takes.
#pragma once

#include <cctype>
#include <optional>
#include <ostream>
#include <string>

#include "opwright/core/device_guard.h"
#include "opwright/core/tensor/layout.h"
#include "opwright/toolkit/aten/scalars.h"

// Beside the enumeration, where a call with no namespace looks.
namespace opwright {

inline std::string DeviceTypeName(DeviceType type, bool lower_case = false) {
  std::string name = to_string(type);
  for (char& letter : name) letter = static_cast<char>(lower_case ? letter : std::toupper(letter));
  return name;
}

inline std::ostream& operator<<(std::ostream& text, DeviceType type) {
  return text << to_string(type);
}

}  // namespace opwright

namespace opwright::aten {

using opwright::DeviceType;
using opwright::DeviceTypeName;
using opwright::kCPU;
using opwright::kCUDA;
using opwright::kMeta;
using opwright::kSparse;
using opwright::kStrided;
using opwright::Layout;
using opwright::MemoryFormat;

using DeviceIndex = int8_t;

// An index of -1 is none.
class Device : public opwright::Device {
  using Base = opwright::Device;

 public:
  using Type = DeviceType;

  Device(Base device) : Base(device) {}
  Device(DeviceType type, int64_t index = -1)
      : Base(index == -1 ? Base(type) : Base(type, index)) {}
  Device(const std::string& text) : Base(internal::with_aten_errors([&] { return Base(text); })) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  DeviceIndex index() const { return static_cast<DeviceIndex>(has_index() ? Base::index() : -1); }
  bool is_mps() const { return false; }  // A tensor there is refused.
  bool is_xpu() const { return false; }
  std::string str() const { return to_string(*this); }

  bool operator==(const Device&) const = default;
  bool operator==(DeviceType type) const { return *this == Device(type); }
  friend std::ostream& operator<<(std::ostream& text, Device device) {
    return text << device.str();
  }
};

namespace internal {
// With the current device's index, if it has none.
Device with_index(Device device);
}  // namespace internal

#ifdef OPWRIGHT_PORTED
// PyTorch keeps the current device.
class DeviceGuard {
 public:
  explicit DeviceGuard(Device device) : previous_(make_current(device)) {}
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() { make_current(previous_); }

 private:
  // Returns the device that was current, or the CPU if nothing has changed.
  static Device make_current(Device device);

  Device previous_;
};
#else
using opwright::DeviceGuard;
#endif

class OptionalDeviceGuard : DeviceGuard {
 public:
  explicit OptionalDeviceGuard(std::optional<Device> device = std::nullopt)
      : DeviceGuard(device.value_or(kCPU)) {}
};

// Whatever is not set is the model's in a `_like` function, and otherwise the default.
class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(ScalarType type) : dtype_(type) {}
  TensorOptions(TypeMeta type) : dtype_(type.toScalarType()) {}
  TensorOptions(Device device) : device_(device) {}
  TensorOptions(DeviceType device) : device_(device) {}
  TensorOptions(const char* device) : device_(Device(device)) {}
  TensorOptions(MemoryFormat format) : format_(format) {}

  [[nodiscard]] TensorOptions dtype(std::optional<ScalarType> type) const {
    return with(&TensorOptions::dtype_, type);
  }
  [[nodiscard]] TensorOptions dtype(TypeMeta type) const { return dtype(type.toScalarType()); }
  template <class T>
  [[nodiscard]] TensorOptions dtype() const {
    return dtype(CppTypeToScalarType<T>::value);
  }
  [[nodiscard]] TensorOptions device(std::optional<Device> device) const {
    return with(&TensorOptions::device_, device);
  }
  [[nodiscard]] TensorOptions device(DeviceType type, int64_t index) const {
    return device(Device(type, index));
  }
  [[nodiscard]] TensorOptions memory_format(std::optional<MemoryFormat> format) const {
    return with(&TensorOptions::format_, format);
  }
  [[nodiscard]] TensorOptions layout(Layout layout) const {
    TORCH_CHECK_NOT_IMPLEMENTED(layout == kStrided,
                                "Opwright's ATen headers make only strided tensors");
    return *this;
  }
  [[nodiscard]] TensorOptions requires_grad(bool wanted) const {
    TORCH_CHECK_NOT_IMPLEMENTED(
        kIsPorted || !wanted, "a kernel's tensors have no autograd: use 'backward' in the schema");
    return with(&TensorOptions::requires_grad_, wanted);
  }
  [[nodiscard]] TensorOptions pinned_memory(bool wanted) const {
    TORCH_CHECK_NOT_IMPLEMENTED(kIsPorted || !wanted, "the toolkit's factories pin no memory");
    return with(&TensorOptions::pinned_, std::optional(wanted));
  }

  TypeMeta dtype() const { return TypeMeta(dtype_ ? *dtype_ : get_default_dtype_as_scalartype()); }
  Device device() const { return device_.value_or(kCPU); }
  DeviceIndex device_index() const { return device().index(); }
  Layout layout() const { return kStrided; }
  bool requires_grad() const { return requires_grad_; }
  std::optional<bool> pinned_memory_opt() const { return pinned_; }
  bool has_dtype() const { return dtype_.has_value(); }
  std::optional<ScalarType> dtype_opt() const { return dtype_; }
  std::optional<Device> device_opt() const { return device_; }
  std::optional<MemoryFormat> memory_format_opt() const { return format_; }

  // With whatever `other` sets in place of ours.
  [[nodiscard]] TensorOptions merge_in(TensorOptions other) const {
    if (!other.dtype_) other.dtype_ = dtype_;
    if (!other.device_) other.device_ = device_;
    if (!other.format_) other.format_ = format_;
    return other;
  }

  friend std::ostream& operator<<(std::ostream& text, const TensorOptions& options) {
    return text << options.dtype() << " on " << options.device();
  }

 private:
#ifdef OPWRIGHT_PORTED
  static constexpr bool kIsPorted = true;
#else
  static constexpr bool kIsPorted = false;
#endif

  template <class T>
  TensorOptions with(T TensorOptions::* member, const T& value) const {
    TensorOptions changed = *this;
    changed.*member = value;
    return changed;
  }

  std::optional<ScalarType> dtype_;
  std::optional<Device> device_;
  std::optional<MemoryFormat> format_;
  std::optional<bool> pinned_;
  bool requires_grad_ = false;
};

inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions dtype(TypeMeta type) { return type; }
template <class T>
TensorOptions dtype() {
  return TensorOptions().dtype<T>();
}
inline TensorOptions requires_grad(bool wanted = true) {
  return TensorOptions().requires_grad(wanted);
}
inline TensorOptions device(Device device) { return device; }
inline TensorOptions CPU(ScalarType type) { return TensorOptions(type).device(kCPU); }
inline TensorOptions CUDA(ScalarType type) { return TensorOptions(type).device(kCUDA); }

#define LEGACY_CONTIGUOUS_MEMORY_FORMAT ::opwright::MemoryFormat::Contiguous

struct Context {
  // As `torch.use_deterministic_algorithms` set it; false in a process without PyTorch.
  bool deterministicAlgorithms() const;
#ifdef OPWRIGHT_PORTED
  static void alertNotDeterministic(std::string_view caller);
#endif
};
inline const Context& globalContext() {
  static constexpr Context context;
  return context;
}

}  // namespace opwright::aten
