// The dtypes. C++ expands these rows, and the generator reads them, a row to a line.
#pragma once

// clang-format off

// `X` is handed on to each row. Then come the enumerator, the name, the type of an element, its
// bytes, the category, PyTorch's number, DLPack's code (-1 for none) and the values in an element.
#define OPWRIGHT_DTYPES(ROW, X)                                                            \
  ROW(X, Bool,             "bool",             bool,              1, Bool,      11,  6, 1) \
  ROW(X, UInt8,            "uint8",            uint8_t,           1, Unsigned,   0,  1, 1) \
  ROW(X, UInt16,           "uint16",           uint16_t,          2, Unsigned,  27,  1, 1) \
  ROW(X, UInt32,           "uint32",           uint32_t,          4, Unsigned,  28,  1, 1) \
  ROW(X, UInt64,           "uint64",           uint64_t,          8, Unsigned,  29,  1, 1) \
  ROW(X, Int8,             "int8",             int8_t,            1, Signed,     1,  0, 1) \
  ROW(X, Int16,            "int16",            int16_t,           2, Signed,     2,  0, 1) \
  ROW(X, Int32,            "int32",            int32_t,           4, Signed,     3,  0, 1) \
  ROW(X, Int64,            "int64",            int64_t,           8, Signed,     4,  0, 1) \
  ROW(X, Float8_e4m3fn,    "float8_e4m3fn",    Float8_e4m3fn,     1, Float,     24, 10, 1) \
  ROW(X, Float8_e5m2,      "float8_e5m2",      Float8_e5m2,       1, Float,     23, 12, 1) \
  ROW(X, Float16,          "float16",          Half,              2, Float,      5,  2, 1) \
  ROW(X, BFloat16,         "bfloat16",         BFloat16,          2, Float,     15,  4, 1) \
  ROW(X, Float32,          "float32",          float,             4, Float,      6,  2, 1) \
  ROW(X, Float64,          "float64",          double,            8, Float,      7,  2, 1) \
  ROW(X, Complex64,        "complex64",        Complex<float>,    8, Complex,    9,  5, 1) \
  ROW(X, Complex128,       "complex128",       Complex<double>,  16, Complex,   10,  5, 1) \
  ROW(X, Float8_e8m0fnu,   "float8_e8m0fnu",   Float8_e8m0fnu,    1, Opaque,    44, 14, 1) \
  ROW(X, Float8_e4m3fnuz,  "float8_e4m3fnuz",  Float8_e4m3fnuz,   1, Opaque,    26, 11, 1) \
  ROW(X, Float8_e5m2fnuz,  "float8_e5m2fnuz",  Float8_e5m2fnuz,   1, Opaque,    25, 13, 1) \
  ROW(X, Float4_e2m1fn_x2, "float4_e2m1fn_x2", Float4_e2m1fn_x2,  1, Opaque,    45, 17, 2) \
  ROW(X, QInt8,            "qint8",            int8_t,            1, Quantized, 12, -1, 1) \
  ROW(X, QUInt8,           "quint8",           uint8_t,           1, Quantized, 13, -1, 1) \
  ROW(X, QInt32,           "qint32",           int32_t,           4, Quantized, 14, -1, 1)

// PyTorch's other names for them.
#define OPWRIGHT_DTYPE_ALIASES(ROW) \
  ROW("short",   Int16)             \
  ROW("int",     Int32)             \
  ROW("long",    Int64)             \
  ROW("half",    Float16)           \
  ROW("float",   Float32)           \
  ROW("double",  Float64)           \
  ROW("cfloat",  Complex64)         \
  ROW("cdouble", Complex128)

// clang-format on
