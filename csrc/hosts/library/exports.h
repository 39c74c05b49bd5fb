// What the hosts of lib<package>.so know of each operator, beyond its row of the table.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>

#include "opwright/hosts/row.h"

namespace opwright::library {

enum class Kind : uint8_t {
  Tensor,
  Int,
  Float,
  Complex,
  Bool,
  Str,
  Scalar,
  ScalarType,
  Layout,
  MemoryFormat,
  Device,
  Generator,
};

struct Type {
  Kind kind;
  const char* layers;  // from the outside in, so that `int[]?` has "?["

  bool is_optional() const { return *layers == '?'; }
  bool is_list() const { return *layers == '['; }
  Type inner() const { return {kind, layers + 1}; }
};

struct Parameter {
  const char* name;
  Type type;
  bool is_written = false;
  const char* fallback = nullptr;  // its default, as onnxruntime/attributes.h spells values
};

// libtorch passes a kernel no context, so each operator needs an address of its own.
using BoxedKernel = void(uint64_t* stack, uint64_t arguments, uint64_t results);

struct Export {
  const hosts::Row& row;
  std::initializer_list<Parameter> parameters;
  std::initializer_list<Type> results;
  const char* torch_schema = nullptr;
  BoxedKernel* torch_kernel = nullptr;
  bool is_random = false;
  bool is_onnx_node = false;

  bool is_new(size_t result) const {
    return row.results.begin()[result] != hosts::Made::AsArgument;
  }
  OpwrightStatus run(const OpwrightValue* arguments, OpwrightHost& host) const {
    return row.head.run(&row.head, arguments, parameters.size(), &host);
  }
};

struct Library {
  const char* package;
  const char* prefix;  // of its C names
  const char* torch_namespace;
  std::span<const Export* const> exports;
};

// Memory for one call's values, which is on the stack unless there are very many.
class Arena {
 public:
  Arena() noexcept {}  // NOLINT: `= default` would have the buffer zeroed on every call

  template <class T>
    requires std::is_trivially_destructible_v<T>
  T* take(size_t count = 1) {
    return std::pmr::polymorphic_allocator<T>(&memory_).allocate(count);
  }

 private:
  alignas(std::max_align_t) std::byte buffer_[2048];
  std::pmr::monotonic_buffer_resource memory_{buffer_, sizeof(buffer_)};
};

// Whether these are exactly the strides that null stands for. `hosts::borrow` is quicker with null.
inline bool has_dense_strides(const OpwrightTensor& view) {
  if (view.strides == nullptr) return true;
  uint64_t step = 1;
  for (int32_t d = view.ndim; d-- > 0; step *= view.shape[d]) {
    if (static_cast<uint64_t>(view.strides[d]) != step) return false;
  }
  return step != 0;
}

}  // namespace opwright::library
