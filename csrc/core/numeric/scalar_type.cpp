#include "opwright/core/numeric/scalar_type.h"

namespace opwright {

std::optional<ScalarType> parse_scalar_type(std::string_view name) {
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    if (name == detail::kScalarTypes[i].name) return static_cast<ScalarType>(i);
  }
#define OPWRIGHT_ROW(alias, enumerator) \
  if (name == (alias)) return ScalarType::enumerator;
  OPWRIGHT_DTYPE_ALIASES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
  return std::nullopt;
}

}  // namespace opwright
