// What ATen's dtypes and numbers need compiled.
#include "opwright/toolkit/aten/scalars.h"

#include <cmath>

namespace opwright {

ScalarType from_aten(aten::ScalarType type) {
  switch (static_cast<int>(type)) {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, ...) \
  case number:                                                            \
    return ScalarType::enumerator;
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
    default:
      fail(ErrorKind::Runtime, "there is no dtype with the number ", static_cast<int>(type));
  }
}

const char* aten::toString(ScalarType type) {
  switch (type) {
#define OPWRIGHT_ROW(name, ours, T) \
  case ScalarType::name:            \
    return #name;
    OPWRIGHT_ATEN_DTYPES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
    case ScalarType::Undefined:
      return "UNKNOWN_SCALAR";
  }
  return to_string(from_aten(type));
}

// A finite number may not become infinite, and a negative integer wraps into a byte.
Scalar aten::Scalar::fitted_to(ScalarType type) const {
  const double most = type == kHalf       ? double{std::numeric_limits<Half>::max()}
                      : type == kBFloat16 ? double{std::numeric_limits<BFloat16>::max()}
                      : type == kFloat    ? std::numeric_limits<float>::max()
                                          : INFINITY;
  TORCH_CHECK(!(std::fabs(real()) > most) || std::isinf(real()), real(), " does not fit ", type);
  if (isFloatingPoint() && isIntegralType(type, false)) {
    // The toolkit would first drop the fraction, by which -0.5 or 255.5 would fit a byte.
    alignas(int64_t) char element[sizeof(int64_t)];
    Base(real() < 0 ? std::floor(real()) : std::ceil(real())).store(from_aten(type), element);
  }
  const bool wraps = type == kByte && kind() == Kind::Int && real() < 0 && real() >= -UINT8_MAX;
  return wraps ? Base(static_cast<uint8_t>(static_cast<int>(real()))) : Base(*this);
}

void aten::Scalar::store_as(ScalarType type, void* element) const {
  internal::with_aten_errors([&] { fitted_to(type).store(from_aten(type), element); });
}

}  // namespace opwright
