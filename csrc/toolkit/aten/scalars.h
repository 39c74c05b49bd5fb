// Dtypes under ATen's names, and numbers of any dtype.
#pragma once

#include <cstdint>
#include <ostream>

#include "opwright/core/numeric/scalar.h"
#include "opwright/toolkit/aten/errors.h"
#include "opwright/toolkit/aten/numbers.h"

// ATen's name, Opwright's, and the type of an element.
// clang-format off
#define OPWRIGHT_ATEN_DTYPES(ROW)                                                                  \
  ROW(Bool, Bool, bool)                                                                            \
  ROW(Byte, UInt8, uint8_t) ROW(UInt16, UInt16, uint16_t) ROW(UInt32, UInt32, uint32_t)            \
  ROW(UInt64, UInt64, uint64_t) ROW(Char, Int8, int8_t) ROW(Short, Int16, int16_t)                 \
  ROW(Int, Int32, int32_t) ROW(Long, Int64, int64_t)                                               \
  ROW(Float8_e4m3fn, Float8_e4m3fn, Float8_e4m3fn) ROW(Float8_e5m2, Float8_e5m2, Float8_e5m2)      \
  ROW(Half, Float16, Half) ROW(BFloat16, BFloat16, BFloat16)                                       \
  ROW(Float, Float32, float) ROW(Double, Float64, double)                                          \
  ROW(ComplexFloat, Complex64, complex<float>) ROW(ComplexDouble, Complex128, complex<double>)
// clang-format on

namespace opwright::aten {
namespace internal {

inline constexpr int8_t kTorchNumbers[] = {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, ...) number,
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

}  // namespace internal

enum class ScalarType : int8_t {
#define OPWRIGHT_ROW(name, ours, T) \
  name = internal::kTorchNumbers[static_cast<int>(opwright::k##ours)],
  OPWRIGHT_ATEN_DTYPES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW
      Undefined = -1,
};
using Dtype = ScalarType;

template <class T>
struct CppTypeToScalarType;

namespace impl {
template <ScalarType>
struct ScalarTypeToCPPType;
template <ScalarType type>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<type>::type;
}  // namespace impl

#define OPWRIGHT_ROW(name, ours, T)                                               \
  inline constexpr ScalarType k##name = ScalarType::name;                         \
  template <>                                                                     \
  struct CppTypeToScalarType<T> : std::integral_constant<ScalarType, k##name> {}; \
  template <>                                                                     \
  struct impl::ScalarTypeToCPPType<k##name> : std::type_identity<T> {};
OPWRIGHT_ATEN_DTYPES(OPWRIGHT_ROW)
#undef OPWRIGHT_ROW

inline constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt,
                            kInt64 = kLong;
inline constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
inline constexpr ScalarType kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong;
inline constexpr ScalarType kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;

}  // namespace opwright::aten

// One enumeration cannot convert to another by itself.
namespace opwright {

constexpr aten::ScalarType to_aten(ScalarType type) {
  return static_cast<aten::ScalarType>(aten::internal::kTorchNumbers[static_cast<int>(type)]);
}

ScalarType from_aten(aten::ScalarType type);

}  // namespace opwright

namespace opwright::aten {

const char* toString(ScalarType type);
inline std::ostream& operator<<(std::ostream& text, ScalarType type) {
  return text << toString(type);
}

inline size_t elementSize(ScalarType type) { return element_size(from_aten(type)); }
inline bool isFloatingType(ScalarType type) {
  return type != ScalarType::Undefined && is_floating_point(from_aten(type));
}
inline bool isReducedFloatingType(ScalarType type) {
  return isFloatingType(type) && elementSize(type) < sizeof(float);
}
inline bool isComplexType(ScalarType type) {
  return type != ScalarType::Undefined && is_complex(from_aten(type));
}
inline bool isIntegralType(ScalarType type, bool with_bool = false) {
  return type == kBool ? with_bool : type != ScalarType::Undefined && is_integer(from_aten(type));
}

// As `torch.set_default_dtype` set it; Float in a process without PyTorch.
ScalarType get_default_dtype_as_scalartype();

// What `Tensor::dtype()` gives.
class TypeMeta {
 public:
  explicit TypeMeta(ScalarType type) : type_(type) {}
  template <class T>
  static TypeMeta Make() {
    return TypeMeta(CppTypeToScalarType<T>::value);
  }

  ScalarType toScalarType() const { return type_; }
  size_t itemsize() const { return elementSize(type_); }

  bool operator==(const TypeMeta&) const = default;
  bool operator==(ScalarType type) const { return type_ == type; }
  friend std::ostream& operator<<(std::ostream& text, TypeMeta meta) { return text << meta.type_; }

 private:
  ScalarType type_;
};

inline ScalarType typeMetaToScalarType(TypeMeta meta) { return meta.toScalarType(); }
inline TypeMeta scalarTypeToTypeMeta(ScalarType type) { return TypeMeta(type); }
inline TypeMeta get_default_dtype() { return TypeMeta(get_default_dtype_as_scalartype()); }

class Scalar : public opwright::Scalar {
  using Base = opwright::Scalar;

 public:
  using Base::Base;
  Scalar() = default;
  Scalar(Base value) : Base(value) {}
  template <class T>
    requires internal::kIsNarrow<T>
  Scalar(T value) : Base(static_cast<float>(value)) {}
  template <class T>
  Scalar(aten::complex<T> value) : Base(Base::complex(value.real(), value.imag())) {}

  // Raises if the value does not fit.
  template <class T>
  T to() const {
    T value;
    store_as(CppTypeToScalarType<T>::value, &value);
    return value;
  }
  bool toBool() const { return to<bool>(); }
  int toInt() const { return to<int>(); }
  int64_t toLong() const { return to<int64_t>(); }
  float toFloat() const { return to<float>(); }
  double toDouble() const { return to<double>(); }

  // Numbers of each kind are held in its widest dtype.
  ScalarType type() const {
    return isBoolean() ? kBool : isComplex() ? kComplexDouble : isFloatingPoint() ? kDouble : kLong;
  }
  bool isBoolean() const { return kind() == Kind::Bool; }
  bool isFloatingPoint() const { return kind() == Kind::Float; }
  bool isComplex() const { return kind() == Kind::Complex; }
  bool isIntegral(bool with_bool) const {
    return isBoolean() ? with_bool : !isFloatingPoint() && !isComplex();
  }

  // With ATen's rules for what fits `type`, where they are not the toolkit's.
  Base fitted_to(ScalarType type) const;

 private:
  void store_as(ScalarType type, void* element) const;
};

}  // namespace opwright::aten
