// TORCH_CHECK and its kin.
//
// Everything in this folder is in `opwright::aten`, which `at`, `c10` and `torch` only point to. So
// no symbol is named like one of libtorch's, and one process or program can hold both.
#pragma once

#include <atomic>
#include <sstream>
#include <string>
#include <type_traits>

#include "opwright/core/platform/error.h"

namespace opwright::aten {

using Error = opwright::Error;

template <class... Parts>
std::string str(const Parts&... parts) {
  std::ostringstream text;
  ((text << parts), ...);
  return text.str();
}

namespace internal {

inline constexpr ErrorKind kError = ErrorKind::Runtime, kValueError = ErrorKind::Value,
                           kTypeError = ErrorKind::Type, kIndexError = ErrorKind::Index,
                           kNotImplementedError = ErrorKind::NotImplemented;

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(ErrorKind kind, const char* condition,
                                                   const Parts&... parts) {
  if constexpr (sizeof...(parts) == 0) {
    fail(kind, "expected ", condition);
  } else {
    fail(kind, aten::str<std::decay_t<const Parts>...>(parts...));
  }
}

// Runs the toolkit's code, whose refusals of shapes, dtypes and values ATen makes as RuntimeError.
template <class Body>
decltype(auto) with_aten_errors(const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    const ErrorKind kind = error.kind();
    if (kind != ErrorKind::Value && kind != ErrorKind::Type && kind != ErrorKind::Overflow) throw;
    fail(ErrorKind::Runtime, error.what());
  }
}

}  // namespace internal

}  // namespace opwright::aten

namespace at {
using namespace ::opwright::aten;
}
namespace c10 {
using namespace ::opwright::aten;
}
namespace caffe2 {
using namespace ::opwright::aten;
}
namespace torch {
using namespace ::opwright::aten;
}

// The release whose behaviour these headers are tested against.
#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 13
#define TORCH_VERSION_PATCH 0

#define TORCH_API __attribute__((visibility("default")))
#define C10_UNUSED [[maybe_unused]]
#define C10_NOINLINE __attribute__((noinline))
#define C10_RESTRICT __restrict
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline
#define C10_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define C10_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)

// A statement that needs no semicolon, since some libraries leave it out.
#define OPWRIGHT_ATEN_CHECK(kind, condition, ...)                              \
  if (C10_UNLIKELY(!(condition))) {                                            \
    ::opwright::aten::internal::refuse(::opwright::ErrorKind::kind,            \
                                       #condition __VA_OPT__(, ) __VA_ARGS__); \
  }
#define TORCH_CHECK(...) OPWRIGHT_ATEN_CHECK(Runtime, __VA_ARGS__)
#define TORCH_CHECK_VALUE(...) OPWRIGHT_ATEN_CHECK(Value, __VA_ARGS__)
#define TORCH_CHECK_TYPE(...) OPWRIGHT_ATEN_CHECK(Type, __VA_ARGS__)
#define TORCH_CHECK_INDEX(...) OPWRIGHT_ATEN_CHECK(Index, __VA_ARGS__)
#define TORCH_CHECK_NOT_IMPLEMENTED(...) OPWRIGHT_ATEN_CHECK(NotImplemented, __VA_ARGS__)
#define TORCH_INTERNAL_ASSERT(...) TORCH_CHECK(__VA_ARGS__)
#ifdef NDEBUG
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) \
  while (false) TORCH_CHECK(__VA_ARGS__)
#else
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) TORCH_CHECK(__VA_ARGS__)
#endif
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define AT_ASSERT(...)       \
  do {                       \
    TORCH_CHECK(__VA_ARGS__) \
  } while (false)
#define AT_ASSERTM(...) AT_ASSERT(__VA_ARGS__)
#define AT_ERROR(...) \
  ::opwright::aten::internal::refuse(::opwright::ErrorKind::Runtime, "no error", __VA_ARGS__)
#define C10_THROW_ERROR(type, message) \
  ::opwright::fail(::opwright::aten::internal::k##type, ::opwright::aten::str(message))
#define C10_LOG_API_USAGE_ONCE(...)
#define TORCH_WARN(...) ::opwright::warn(::opwright::aten::str(__VA_ARGS__));
#define TORCH_WARN_ONCE(...)                                \
  do {                                                      \
    static std::atomic<bool> has_warned = false;            \
    if (!has_warned.exchange(true)) TORCH_WARN(__VA_ARGS__) \
  } while (false)
