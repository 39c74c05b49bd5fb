// The schema that PyTorch gives a function which is registered without one.
#pragma once

#include <initializer_list>
#include <string>

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

template <class Parameter>
std::string schema_type() {
  using T = typename Owning<std::decay_t<Parameter>>::type;
  if constexpr (kIsOptional<T>) {
    return schema_type<typename T::value_type>() + "?";
  } else if constexpr (List<T>) {
    return schema_type<typename T::value_type>() + "[]";
  } else if constexpr (Text<T>) {
    return "str";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::is_same_v<T, bool> ? "bool" : std::is_integral_v<T> ? "int" : "float";
  } else {
    return std::is_same_v<T, Tensor>         ? "Tensor"
           : std::is_same_v<T, Scalar>       ? "Scalar"
           : std::is_same_v<T, ScalarType>   ? "ScalarType"
           : std::is_same_v<T, Layout>       ? "Layout"
           : std::is_same_v<T, MemoryFormat> ? "MemoryFormat"
           : std::is_same_v<T, Device>       ? "Device"
                                             : "Generator";
  }
}

// "(Tensor _0, int _1)"
std::string numbered(std::initializer_list<std::string> types);

template <class Result>
struct Returns {
  static std::string text() { return numbered({schema_type<Result>()}); }
};
template <>
struct Returns<void> {
  static std::string text() { return numbered({}); }
};
template <class... Results>
struct Returns<std::tuple<Results...>> {
  static std::string text() { return numbered({schema_type<Results>()...}); }
};

template <class Result, class... Parameters>
std::string inferred_signature() {
  return numbered({schema_type<Parameters>()...}) + " -> " + Returns<Result>::text();
}

}  // namespace opwright::aten::internal
