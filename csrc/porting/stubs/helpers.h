// The rest of what PyTorch serves that no schema describes.
#pragma once

#include <ostream>

#include "opwright/porting/stubs/stub.h"

namespace opwright::aten {

inline bool Tensor::requires_grad() const {
  static internal::Stub stub("torch:Tensor.requires_grad.__get__");
  return defined() && stub({{*this, internal::Effect::Views}}).as<bool>();
}

inline Tensor Tensor::grad() const {
  static internal::Stub stub("torch:Tensor.grad.__get__");
  return stub({*this}).as<Tensor>();
}

inline Tensor Tensor::data() const {
  static internal::Stub stub("torch:Tensor.data.__get__");
  return stub({{*this, internal::Effect::Views}}).as<Tensor>();
}

inline ScalarType promoteTypes(ScalarType a, ScalarType b) {
  static internal::Stub stub("torch:promote_types");
  return stub({a, b}).as<ScalarType>();
}

inline std::ostream& operator<<(std::ostream& text, const Tensor& tensor) {
  static internal::Stub stub("builtins:str");
  return text << stub({tensor}).as<std::string>();
}

struct GradMode {
  static bool is_enabled() {
    static internal::Stub stub("torch:is_grad_enabled");
    return stub().as<bool>();
  }
  static void set_enabled(bool enabled) {
    static internal::Stub stub("torch:set_grad_enabled");
    stub({enabled});
  }
};

class AutoGradMode {
 public:
  explicit AutoGradMode(bool enabled) { GradMode::set_enabled(enabled); }
  AutoGradMode(const AutoGradMode&) = delete;
  AutoGradMode& operator=(const AutoGradMode&) = delete;
  ~AutoGradMode() { GradMode::set_enabled(was_enabled_); }

 private:
  bool was_enabled_ = GradMode::is_enabled();
  internal::WatchedScope scope_;
};

struct NoGradGuard : AutoGradMode {
  NoGradGuard() : AutoGradMode(false) {}
};

namespace internal {

// PyTorch's operators take every other option of a factory.
inline Tensor with_options(const Value& made, const TensorOptions& options) {
  static Stub stub("torch:Tensor.requires_grad_");
  if (options.requires_grad()) stub({made});
  return made.as<Tensor>();
}

// The data of `torch::tensor`, in the types whose dtype there is the one that Python infers.
struct NestedNumbers : Value {
  template <class T>
  static constexpr bool kIsPlain = std::is_floating_point_v<T> || std::is_same_v<T, bool> ||
                                   std::is_same_v<T, int> || std::is_same_v<T, int64_t>;

  template <class T>
    requires kIsPlain<T>
  NestedNumbers(T number) : Value(number) {}
  template <List T>
    requires kIsPlain<typename T::value_type>
  NestedNumbers(const T& numbers)
      : Value(numbers), is_integer(std::is_integral_v<typename T::value_type>) {}
  NestedNumbers(std::initializer_list<NestedNumbers> rows)
      : Value(Kind::List, std::vector<Value>(rows.begin(), rows.end())) {}

  bool is_integer = false;
};

// `at::tensor` infers other dtypes, so this one is kept out of that namespace.
namespace only_in_torch {

inline Tensor tensor(const NestedNumbers& data, TensorOptions options = {}) {
  static Stub stub("torch:tensor");
  if (data.is_integer && data.items.empty()) options = TensorOptions(kLong).merge_in(options);
  return stub({static_cast<const Value&>(data),
               {options.dtype_opt(), "dtype"},
               {options.device(), "device"},
               {options.requires_grad(), "requires_grad"},
               {options.pinned_memory_opt().value_or(false), "pin_memory"}})
      .as<Tensor>();
}

}  // namespace only_in_torch
}  // namespace internal

// With no options it has its elements' dtype, and with options that name none, the default one.
template <class T>
Tensor tensor(ArrayRef<T> values, const TensorOptions& options = dtype<T>()) {
  internal::NestedNumbers data(false);
  static_cast<internal::Value&>(data) = values;
  return internal::only_in_torch::tensor(data, options.dtype(options.dtype()));
}
template <class T>
Tensor tensor(std::initializer_list<T> values, const TensorOptions& options = dtype<T>()) {
  return tensor(ArrayRef<T>(values), options);
}
template <class T>
Tensor tensor(const std::vector<T>& values, const TensorOptions& options = dtype<T>()) {
  return tensor(ArrayRef<T>(values), options);
}

}  // namespace opwright::aten

namespace torch {
using ::opwright::aten::internal::only_in_torch::tensor;
}
