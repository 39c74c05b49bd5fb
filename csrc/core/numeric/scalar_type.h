// Element types and what is known about each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "opwright/core/numeric/dtype_table.h"

namespace opwright {

enum class ScalarType : uint8_t {
#define OPWRIGHT_ROW(X, enumerator, ...) enumerator,
  OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

// kBool, kInt64, kFloat32 and so on.
#define OPWRIGHT_ROW(X, enumerator, ...) \
  inline constexpr ScalarType k##enumerator = ScalarType::enumerator;
OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW

// Opaque types are floating-point formats that can be passed and allocated, but not cast.
enum class ScalarCategory : uint8_t { Bool, Unsigned, Signed, Float, Complex, Opaque, Quantized };

namespace detail {

struct ScalarTypeInfo {
  const char* name;
  uint8_t size;
  ScalarCategory category;
};

inline constexpr ScalarTypeInfo kScalarTypes[] = {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, ...) \
  {name, size, ScalarCategory::category},
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

constexpr const ScalarTypeInfo& info(ScalarType type) {
  return kScalarTypes[static_cast<size_t>(type)];
}

}  // namespace detail

inline constexpr size_t kScalarTypeCount = std::size(detail::kScalarTypes);

constexpr const char* to_string(ScalarType type) { return detail::info(type).name; }
constexpr int64_t element_size(ScalarType type) { return detail::info(type).size; }
constexpr ScalarCategory category(ScalarType type) { return detail::info(type).category; }

constexpr bool is_integer(ScalarType type) {
  return category(type) == ScalarCategory::Signed || category(type) == ScalarCategory::Unsigned;
}
constexpr bool is_floating_point(ScalarType type) {
  return category(type) == ScalarCategory::Float || category(type) == ScalarCategory::Opaque;
}
constexpr bool is_complex(ScalarType type) { return category(type) == ScalarCategory::Complex; }
constexpr bool is_quantized(ScalarType type) { return category(type) == ScalarCategory::Quantized; }
constexpr bool is_castable(ScalarType type) { return category(type) < ScalarCategory::Opaque; }

// What a tensor's data pointer is always a multiple of.
constexpr int64_t element_alignment(ScalarType type) {
  return is_complex(type) ? element_size(type) / 2 : element_size(type);
}

// The integer type that holds a quantized type's values; any other type is its own.
constexpr ScalarType underlying_type(ScalarType type) {
  if (type == kQInt8) return kInt8;
  if (type == kQUInt8) return kUInt8;
  return type == kQInt32 ? kInt32 : type;
}

// Reads a type's name, or one of PyTorch's aliases ("half", "long", ...).
std::optional<ScalarType> parse_scalar_type(std::string_view name);

}  // namespace opwright
