// What the hosts of lib<package>.so know of each operator, beyond its row of the table.
#pragma once

#include <cstddef>
#include <forward_list>
#include <memory>
#include <span>
#include <utility>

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
    const size_t words = (count * sizeof(T) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (words > std::size(few_) - used_) return reinterpret_cast<T*>(take_from_heap(words));
    return reinterpret_cast<T*>(few_ + std::exchange(used_, used_ + words));
  }

 private:
  using Word = std::byte[sizeof(uint64_t)];

  [[gnu::cold, gnu::noinline]] Word* take_from_heap(size_t words) {
    return more_.emplace_front(new Word[words]).get();
  }

  size_t used_ = 0;
  std::forward_list<std::unique_ptr<Word[]>> more_;
  alignas(uint64_t) Word few_[256];
};

}  // namespace opwright::library
