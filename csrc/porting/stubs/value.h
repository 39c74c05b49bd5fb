// Any argument or result of an operator, on its way between C++ and PyTorch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opwright/porting/stubs/types.h"
#include "opwright/toolkit/aten/tensor.h"

namespace opwright::aten::internal {

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;
template <class T>
concept List = !Text<T> && requires(const T& list) { list.begin(); };

struct Value {
  // Each kind of constant is held as its number, and a device as its text.
  enum class Kind : uint8_t {
    None,
    Number,
    Text,
    Tensor,
    Generator,
    Dtype,
    Layout,
    MemoryFormat,
    Device,
    List,
    Tuple,
    Slice,
    Ellipsis,
  };

  Value() = default;
  Value(std::nullopt_t) {}
  Value(Kind kind, std::vector<Value> items) : kind(kind), items(std::move(items)) {}
  Value(const Scalar& number) : kind(Kind::Number), number(number) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Value(T number) : Value(Scalar(number)) {}
  Value(const Text auto& text) : kind(Kind::Text), text(text) {}
  Value(Tensor tensor)
      : kind(tensor.defined() ? Kind::Tensor : Kind::None), tensor(std::move(tensor)) {}
  Value(Generator generator) : kind(Kind::Generator), generator(std::move(generator)) {}
  Value(ScalarType type) : kind(Kind::Dtype), number(static_cast<int>(type)) {}
  Value(opwright::ScalarType type) : Value(to_aten(type)) {}
  Value(Layout layout) : kind(Kind::Layout), number(static_cast<int>(layout)) {}
  Value(MemoryFormat format) : kind(Kind::MemoryFormat), number(static_cast<int>(format)) {}
  Value(Device device) : kind(Kind::Device), text(device.str()) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  Value(const List auto& list) : kind(Kind::List), items(list.begin(), list.end()) {}
  template <class... T>
  Value(const std::tuple<T...>& tuple)
      : Value(Kind::Tuple,
              std::apply([](auto&... each) { return std::vector{Value(each)...}; }, tuple)) {}

  // Raises a TypeError if the value is of another kind. A `string_view` points into it.
  template <class T>
  T as() const;

  Kind kind = Kind::None;
  Scalar number;
  std::string text;
  Tensor tensor;
  Generator generator;
  std::vector<Value> items;

 private:
  const Value& checked(bool is_right, const char* wanted) const {
    TORCH_CHECK_TYPE(is_right, "expected ", wanted, " from PyTorch");
    return *this;
  }
  // A schema that was inferred from C++ has `int` for each of these.
  int constant(Kind wanted, const char* name) const {
    return checked(kind == wanted || kind == Kind::Number, name).number.toInt();
  }
};

// What holds the data that a `T` points to.
template <class T>
struct Owning : std::type_identity<T> {};
template <class T>
struct Owning<ArrayRef<T>> : std::type_identity<std::vector<T>> {};
template <class T>
struct Owning<std::optional<T>> : std::type_identity<std::optional<typename Owning<T>::type>> {};
template <class T>
struct Owning<OptionalArrayRef<T>> : Owning<std::optional<ArrayRef<T>>> {};

template <class T>
T Value::as() const {
  if constexpr (kIsOptional<T>) {
    return kind == Kind::None ? T() : T(as<typename T::value_type>());
  } else if constexpr (std::is_base_of_v<TensorBase, T>) {
    return checked(kind == Kind::Tensor || kind == Kind::None, "a tensor").tensor;
  } else if constexpr (std::is_base_of_v<opwright::Scalar, T>) {
    return checked(kind == Kind::Number, "a number").number;
  } else if constexpr (std::is_same_v<T, Generator>) {
    return checked(kind == Kind::Generator, "a generator").generator;
  } else if constexpr (std::is_same_v<T, ScalarType>) {
    return static_cast<T>(constant(Kind::Dtype, "a dtype"));
  } else if constexpr (std::is_same_v<T, opwright::ScalarType>) {
    return from_aten(as<ScalarType>());
  } else if constexpr (std::is_same_v<T, Layout>) {
    return static_cast<T>(constant(Kind::Layout, "a layout"));
  } else if constexpr (std::is_same_v<T, MemoryFormat>) {
    return static_cast<T>(constant(Kind::MemoryFormat, "a memory format"));
  } else if constexpr (std::is_base_of_v<opwright::Device, T>) {
    return Device(checked(kind == Kind::Device || kind == Kind::Text, "a device").text);
  } else if constexpr (Text<T>) {
    return checked(kind == Kind::Text, "a string").text;
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    constexpr size_t kSize = std::tuple_size_v<T>;
    checked(items.size() == kSize, "another number of values");
    return [&]<size_t... i>(std::index_sequence<i...>) {
      return T{items[i].template as<std::tuple_element_t<i, T>>()...};
    }(std::make_index_sequence<kSize>());
  } else if constexpr (List<T>) {
    T list;
    for (const Value& item : checked(kind == Kind::List, "a list").items) {
      list.push_back(item.as<typename T::value_type>());
    }
    return list;
  } else {
    return as<Scalar>().template to<T>();
  }
}

}  // namespace opwright::aten::internal
