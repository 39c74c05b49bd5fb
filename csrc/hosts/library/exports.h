// What the hosts of lib<package>.so know of each operator, beyond its row of the table.
#pragma once

#include <cstddef>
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
    return row.results.begin()[result] != hosts::Origin::Argument;
  }
};

struct Library {
  const char* package;
  const char* prefix;  // of its C names
  const char* torch_namespace;
  std::span<const Export* const> exports;
};

}  // namespace opwright::library
