// Errors and warnings, with messages joined from parts.
#pragma once

#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "opwright/core/tensor/dims.h"

namespace opwright {

// Each becomes the Python exception of the same name.
enum class ErrorKind {
  Runtime,
  Value,
  Type,
  Index,
  Overflow,
  NotImplemented,
  OutOfMemory,
  Buffer,
  ZeroDivision,
  Assertion,
};

class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message);
  ErrorKind kind() const { return kind_; }
  const char* what() const noexcept override;

 private:
  ErrorKind kind_;
  std::string message_;
};

namespace detail {

// One part of a message. Erasing its type keeps each call site small, and iostreams out.
class MessagePart {
 public:
  template <class T>
  MessagePart(const T& value) : value_(&value), append_(&append_as<T>) {}
  // One function serves literals of every length.
  MessagePart(const char* value) : value_(value), append_(&append_literal) {}
  void append_to(std::string& text) const { append_(text, value_); }

 private:
  static void append_literal(std::string& text, const void* value);
  static void append_number(std::string& text, long long value);
  static void append_number(std::string& text, unsigned long long value);
  static void append_number(std::string& text, double value);

  template <class T>
  static void append_as(std::string& text, const void* erased) {
    const T& value = *static_cast<const T*>(erased);
    if constexpr (std::is_convertible_v<const T&, std::string_view> || std::is_same_v<T, char>) {
      text += value;
    } else if constexpr (std::is_same_v<T, bool>) {
      text += value ? "True" : "False";
    } else if constexpr (std::is_integral_v<T>) {
      using Wide = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;
      append_number(text, static_cast<Wide>(value));
    } else if constexpr (std::is_convertible_v<const T&, double>) {
      append_number(text, static_cast<double>(value));
    } else {
      text += to_string(value);
    }
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string join(std::initializer_list<MessagePart> parts);
[[noreturn, gnu::cold]] void raise(ErrorKind kind, std::initializer_list<MessagePart> parts);

}  // namespace detail

// Joins text, numbers, shapes and anything with a `to_string`.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return detail::join({parts...});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorKind kind, const Parts&... parts) {
  detail::raise(kind, {parts...});
}

// Warnings go to stderr until a handler is set. A handler may throw, as Python's filters ask.
using WarningHandler = void (*)(const std::string& message);
void set_warning_handler(WarningHandler handler);
void warn(const std::string& message);

namespace detail {

template <class... Parts>
[[noreturn, gnu::cold]] void check_failed(const char* condition, const Parts&... parts) {
  if constexpr (sizeof...(parts) == 0) {
    fail(ErrorKind::Value, "expected ", condition);
  } else {
    fail(ErrorKind::Value, parts...);
  }
}

}  // namespace detail
}  // namespace opwright

// Raises a ValueError unless `condition` holds. The message is evaluated only on failure.
#define OPWRIGHT_CHECK(condition, ...) \
  ((condition) ? void() : ::opwright::detail::check_failed(#condition __VA_OPT__(, ) __VA_ARGS__))
