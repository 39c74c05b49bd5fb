// The AT_DISPATCH macros.
#pragma once

#include "opwright/toolkit/aten/scalars.h"

#define AT_DISPATCH_SWITCH(TYPE, NAME, ...)                                           \
  [&] {                                                                               \
    switch (const ::at::ScalarType dispatched_type = (TYPE); dispatched_type) {       \
      __VA_ARGS__                                                                     \
      default:                                                                        \
        ::opwright::fail(::opwright::ErrorKind::NotImplemented, '"', NAME,            \
                         "\" not implemented for '", toString(dispatched_type), "'"); \
    }                                                                                 \
  }()

#define AT_PRIVATE_CASE_TYPE_USING_HINT(TYPE, ALIAS, ...)                   \
  case TYPE: {                                                              \
    using ALIAS [[maybe_unused]] = ::c10::impl::ScalarTypeToCPPTypeT<TYPE>; \
    return __VA_ARGS__();                                                   \
  }
#define AT_DISPATCH_CASE(TYPE, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(TYPE, scalar_t, __VA_ARGS__)

#define AT_DISPATCH_INDEX_TYPES(TYPE, NAME, ...)                                       \
  AT_DISPATCH_SWITCH(TYPE, NAME,                                                       \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(::at::kInt, index_t, __VA_ARGS__) \
                         AT_PRIVATE_CASE_TYPE_USING_HINT(::at::kLong, index_t, __VA_ARGS__))

// The dtypes follow the body, and each rescan of the macros makes the case of one more.
#define AT_DISPATCH_V2(TYPE, NAME, BODY, ...) \
  AT_DISPATCH_SWITCH(TYPE, NAME, OPWRIGHT_ATEN_RESCAN(OPWRIGHT_ATEN_CASES((BODY), __VA_ARGS__)))
#define OPWRIGHT_ATEN_CASES(BODY, TYPE, ...) \
  AT_DISPATCH_CASE(TYPE, BODY) __VA_OPT__(OPWRIGHT_ATEN_MORE AT_EXPAND()()(BODY, __VA_ARGS__))
#define OPWRIGHT_ATEN_MORE() OPWRIGHT_ATEN_CASES
#define OPWRIGHT_ATEN_RESCAN(...) \
  OPWRIGHT_ATEN_SCAN(OPWRIGHT_ATEN_SCAN(OPWRIGHT_ATEN_SCAN(OPWRIGHT_ATEN_SCAN(__VA_ARGS__))))
#define OPWRIGHT_ATEN_SCAN(...) AT_WRAP(AT_WRAP(AT_WRAP(AT_WRAP(__VA_ARGS__))))
#define AT_WRAP(...) __VA_ARGS__
#define AT_EXPAND(...) __VA_ARGS__
#define AT_INTEGRAL_TYPES ::at::kByte, ::at::kChar, ::at::kInt, ::at::kLong, ::at::kShort
#define AT_BAREBONES_UNSIGNED_TYPES ::at::kUInt16, ::at::kUInt32, ::at::kUInt64
#define AT_INTEGRAL_TYPES_V2 AT_INTEGRAL_TYPES, AT_BAREBONES_UNSIGNED_TYPES
#define AT_FLOATING_TYPES ::at::kDouble, ::at::kFloat
#define AT_COMPLEX_TYPES ::at::kComplexDouble, ::at::kComplexFloat
#define AT_ALL_TYPES AT_INTEGRAL_TYPES, AT_FLOATING_TYPES
#define AT_ALL_TYPES_AND_COMPLEX AT_ALL_TYPES, AT_COMPLEX_TYPES

// A family of dtypes, and up to three more.
// clang-format off
#define OPWRIGHT_ATEN_AND0(FAMILY, TYPE, NAME, ...) \
  AT_DISPATCH_SWITCH(TYPE, NAME, AT_DISPATCH_CASE_##FAMILY(__VA_ARGS__))
#define OPWRIGHT_ATEN_AND1(FAMILY, A, TYPE, NAME, ...) \
  AT_DISPATCH_SWITCH(TYPE, NAME, AT_DISPATCH_CASE_##FAMILY(__VA_ARGS__) \
                     AT_DISPATCH_CASE(A, __VA_ARGS__))
#define OPWRIGHT_ATEN_AND2(FAMILY, A, B, TYPE, NAME, ...) \
  AT_DISPATCH_SWITCH(TYPE, NAME, AT_DISPATCH_CASE_##FAMILY(__VA_ARGS__) \
                     AT_DISPATCH_CASE(A, __VA_ARGS__) AT_DISPATCH_CASE(B, __VA_ARGS__))
#define OPWRIGHT_ATEN_AND3(FAMILY, A, B, C, TYPE, NAME, ...) \
  AT_DISPATCH_SWITCH(TYPE, NAME, AT_DISPATCH_CASE_##FAMILY(__VA_ARGS__) \
                     AT_DISPATCH_CASE(A, __VA_ARGS__) AT_DISPATCH_CASE(B, __VA_ARGS__) \
                     AT_DISPATCH_CASE(C, __VA_ARGS__))

#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::at::kDouble, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kFloat, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(...) OPWRIGHT_ATEN_AND0(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) OPWRIGHT_ATEN_AND1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) OPWRIGHT_ATEN_AND2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) OPWRIGHT_ATEN_AND3(FLOATING_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::at::kHalf, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) \
  OPWRIGHT_ATEN_AND0(REDUCED_FLOATING_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE(::at::kComplexDouble, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kComplexFloat, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) OPWRIGHT_ATEN_AND0(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES_AND(...) OPWRIGHT_ATEN_AND1(COMPLEX_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
  AT_DISPATCH_CASE(::at::kByte, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kChar, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kInt, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kLong, __VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kShort, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) OPWRIGHT_ATEN_AND0(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) OPWRIGHT_ATEN_AND1(INTEGRAL_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE(::at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) \
  OPWRIGHT_ATEN_AND0(FLOATING_TYPES_AND_HALF, __VA_ARGS__)

#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) \
  OPWRIGHT_ATEN_AND0(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...) \
  OPWRIGHT_ATEN_AND1(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...) \
  OPWRIGHT_ATEN_AND2(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(...) \
  OPWRIGHT_ATEN_AND3(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_ALL_TYPES(...) \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) OPWRIGHT_ATEN_AND0(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) OPWRIGHT_ATEN_AND1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) OPWRIGHT_ATEN_AND2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) OPWRIGHT_ATEN_AND3(ALL_TYPES, __VA_ARGS__)

#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...) \
  AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) \
  OPWRIGHT_ATEN_AND0(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) \
  OPWRIGHT_ATEN_AND1(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...) \
  OPWRIGHT_ATEN_AND2(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...) \
  OPWRIGHT_ATEN_AND3(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
// clang-format on
