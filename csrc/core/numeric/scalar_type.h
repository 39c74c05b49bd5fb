// Element types and what is known about each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opwright {

enum class ScalarType : uint8_t {
  Bool,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16,
  Int32,
  Int64,
  Float8_e4m3fn,
  Float8_e5m2,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
  Float8_e8m0fnu,
  Float8_e4m3fnuz,
  Float8_e5m2fnuz,
  Float4_e2m1fn_x2,
  QInt8,
  QUInt8,
  QInt32,
};

inline constexpr size_t kScalarTypeCount = static_cast<size_t>(ScalarType::QInt32) + 1;

inline constexpr ScalarType kBool = ScalarType::Bool;
inline constexpr ScalarType kUInt8 = ScalarType::UInt8;
inline constexpr ScalarType kUInt16 = ScalarType::UInt16;
inline constexpr ScalarType kUInt32 = ScalarType::UInt32;
inline constexpr ScalarType kUInt64 = ScalarType::UInt64;
inline constexpr ScalarType kInt8 = ScalarType::Int8;
inline constexpr ScalarType kInt16 = ScalarType::Int16;
inline constexpr ScalarType kInt32 = ScalarType::Int32;
inline constexpr ScalarType kInt64 = ScalarType::Int64;
inline constexpr ScalarType kFloat8_e4m3fn = ScalarType::Float8_e4m3fn;
inline constexpr ScalarType kFloat8_e5m2 = ScalarType::Float8_e5m2;
inline constexpr ScalarType kFloat16 = ScalarType::Float16;
inline constexpr ScalarType kBFloat16 = ScalarType::BFloat16;
inline constexpr ScalarType kFloat32 = ScalarType::Float32;
inline constexpr ScalarType kFloat64 = ScalarType::Float64;
inline constexpr ScalarType kComplex64 = ScalarType::Complex64;
inline constexpr ScalarType kComplex128 = ScalarType::Complex128;
inline constexpr ScalarType kFloat8_e8m0fnu = ScalarType::Float8_e8m0fnu;
inline constexpr ScalarType kFloat8_e4m3fnuz = ScalarType::Float8_e4m3fnuz;
inline constexpr ScalarType kFloat8_e5m2fnuz = ScalarType::Float8_e5m2fnuz;
inline constexpr ScalarType kFloat4_e2m1fn_x2 = ScalarType::Float4_e2m1fn_x2;
inline constexpr ScalarType kQInt8 = ScalarType::QInt8;
inline constexpr ScalarType kQUInt8 = ScalarType::QUInt8;
inline constexpr ScalarType kQInt32 = ScalarType::QInt32;

// Opaque types are floating-point formats that can be passed and allocated, but not cast.
enum class ScalarCategory : uint8_t { Bool, Unsigned, Signed, Float, Complex, Opaque, Quantized };

namespace detail {

struct ScalarTypeInfo {
  const char* name;
  uint8_t size;
  ScalarCategory category;
};

inline constexpr ScalarTypeInfo kScalarTypes[kScalarTypeCount] = {
    {"bool", 1, ScalarCategory::Bool},
    {"uint8", 1, ScalarCategory::Unsigned},
    {"uint16", 2, ScalarCategory::Unsigned},
    {"uint32", 4, ScalarCategory::Unsigned},
    {"uint64", 8, ScalarCategory::Unsigned},
    {"int8", 1, ScalarCategory::Signed},
    {"int16", 2, ScalarCategory::Signed},
    {"int32", 4, ScalarCategory::Signed},
    {"int64", 8, ScalarCategory::Signed},
    {"float8_e4m3fn", 1, ScalarCategory::Float},
    {"float8_e5m2", 1, ScalarCategory::Float},
    {"float16", 2, ScalarCategory::Float},
    {"bfloat16", 2, ScalarCategory::Float},
    {"float32", 4, ScalarCategory::Float},
    {"float64", 8, ScalarCategory::Float},
    {"complex64", 8, ScalarCategory::Complex},
    {"complex128", 16, ScalarCategory::Complex},
    {"float8_e8m0fnu", 1, ScalarCategory::Opaque},
    {"float8_e4m3fnuz", 1, ScalarCategory::Opaque},
    {"float8_e5m2fnuz", 1, ScalarCategory::Opaque},
    {"float4_e2m1fn_x2", 1, ScalarCategory::Opaque},
    {"qint8", 1, ScalarCategory::Quantized},
    {"quint8", 1, ScalarCategory::Quantized},
    {"qint32", 4, ScalarCategory::Quantized},
};

constexpr const ScalarTypeInfo& info(ScalarType type) {
  return kScalarTypes[static_cast<size_t>(type)];
}

}  // namespace detail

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
