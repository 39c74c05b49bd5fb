#include "opwright/core/numeric/scalar_type.h"

#include <utility>

namespace opwright {

std::optional<ScalarType> parse_scalar_type(std::string_view name) {
  static constexpr std::pair<std::string_view, ScalarType> kAliases[] = {
      {"short", kInt16},   {"int", kInt32},      {"long", kInt64},       {"half", kFloat16},
      {"float", kFloat32}, {"double", kFloat64}, {"cfloat", kComplex64}, {"cdouble", kComplex128},
  };
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    if (name == detail::kScalarTypes[i].name) return static_cast<ScalarType>(i);
  }
  for (const auto& [alias, type] : kAliases) {
    if (name == alias) return type;
  }
  return std::nullopt;
}

}  // namespace opwright
