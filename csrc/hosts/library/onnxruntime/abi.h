// The part of ONNX Runtime's C interface that a custom operator needs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/numeric/scalar_type.h"

// Named as ONNX Runtime names them, so that a test can compare whole function types.
struct OrtStatus;
struct OrtValue;
struct OrtTypeInfo;
struct OrtTensorTypeAndShapeInfo;
struct OrtKernelInfo;
struct OrtKernelContext;
struct OrtCustomOpDomain;
struct OrtSessionOptions;

namespace opwright::library::onnxruntime {

inline constexpr uint32_t kApiVersion = 17;
inline constexpr uint32_t kNewerApiVersion = 24;

using Failure = OrtStatus;  // null for success
using Shape = OrtTensorTypeAndShapeInfo;
using Enum = uint32_t;

inline constexpr Enum kFail = 1;
inline constexpr Enum kInvalidArgument = 2;
inline constexpr Enum kNotImplemented = 9;
inline constexpr Enum kVariadic = 2;
inline constexpr Enum kAnyElement = 0;
inline constexpr int32_t kDefaultMemory = 0;

struct ElementType {
  Enum number;
  ScalarType dtype;
};

inline constexpr ElementType kElementTypes[] = {
    {1, kFloat32},
    {2, kUInt8},
    {3, kInt8},
    {4, kUInt16},
    {5, kInt16},
    {6, kInt32},
    {7, kInt64},
    {9, kBool},
    {10, kFloat16},
    {11, kFloat64},
    {12, kUInt32},
    {13, kUInt64},
    {14, kComplex64},
    {15, kComplex128},
    {16, kBFloat16},
    {17, kFloat8_e4m3fn},
    {18, kFloat8_e4m3fnuz},
    {19, kFloat8_e5m2},
    {20, kFloat8_e5m2fnuz},
};

struct Api;

struct CustomOp {
  uint32_t version;
  void* create_without_status;
  const char* (*name)(const CustomOp*);
  const char* (*provider)(const CustomOp*);
  Enum (*input_type)(const CustomOp*, size_t);
  size_t (*input_count)(const CustomOp*);
  Enum (*output_type)(const CustomOp*, size_t);
  size_t (*output_count)(const CustomOp*);
  void* compute_without_status;
  void (*destroy)(void* kernel);
  Enum (*input_role)(const CustomOp*, size_t);
  Enum (*output_role)(const CustomOp*, size_t);
  int32_t (*input_memory)(const CustomOp*, size_t);
  int (*fewest_inputs)(const CustomOp*);
  int (*inputs_are_alike)(const CustomOp*);
  int (*fewest_outputs)(const CustomOp*);
  int (*outputs_are_alike)(const CustomOp*);
  Failure* (*create)(const CustomOp*, const Api*, const OrtKernelInfo*, void** kernel);
  Failure* (*compute)(void* kernel, OrtKernelContext*);
  void* infer_shapes;
  void* first_version;
  void* last_version;
};

// Each function's name, its place in the table, and its type.
// clang-format off
#define OPWRIGHT_ORT_FUNCTIONS(X)                                                                  \
  X(CreateStatus, 0, Failure*(Enum, const char*))                                                  \
  X(GetErrorMessage, 2, const char*(const Failure*))                                               \
  X(CreateCustomOpDomain, 26, Failure*(const char*, OrtCustomOpDomain**))                          \
  X(CustomOpDomain_Add, 27, Failure*(OrtCustomOpDomain*, const CustomOp*))                         \
  X(AddCustomOpDomain, 28, Failure*(OrtSessionOptions*, OrtCustomOpDomain*))                       \
  X(GetTensorMutableData, 51, Failure*(OrtValue*, void**))                                         \
  X(CastTypeInfoToTensorInfo, 55, Failure*(const OrtTypeInfo*, const Shape**))                     \
  X(GetTensorElementType, 60, Failure*(const Shape*, Enum*))                                       \
  X(GetDimensionsCount, 61, Failure*(const Shape*, size_t*))                                       \
  X(GetDimensions, 62, Failure*(const Shape*, int64_t*, size_t))                                   \
  X(GetTensorTypeAndShape, 65, Failure*(const OrtValue*, Shape**))                                 \
  X(KernelInfoGetAttribute_float, 85, Failure*(const OrtKernelInfo*, const char*, float*))         \
  X(KernelInfoGetAttribute_int64, 86, Failure*(const OrtKernelInfo*, const char*, int64_t*))       \
  X(KernelInfoGetAttribute_string, 87, Failure*(const OrtKernelInfo*, const char*, char*, size_t*))\
  X(KernelContext_GetInput, 90, Failure*(const OrtKernelContext*, size_t, const OrtValue**))       \
  X(KernelContext_GetOutput, 91,                                                                   \
    Failure*(OrtKernelContext*, size_t, const int64_t*, size_t, OrtValue**))                       \
  X(ReleaseStatus, 93, void(Failure*))                                                             \
  X(ReleaseTypeInfo, 98, void(OrtTypeInfo*))                                                       \
  X(ReleaseTensorTypeAndShapeInfo, 99, void(Shape*))                                               \
  X(KernelInfoGetAttributeArray_float, 162,                                                        \
    Failure*(const OrtKernelInfo*, const char*, float*, size_t*))                                  \
  X(KernelInfoGetAttributeArray_int64, 163,                                                        \
    Failure*(const OrtKernelInfo*, const char*, int64_t*, size_t*))                                \
  X(KernelInfo_GetInputCount, 230, Failure*(const OrtKernelInfo*, size_t*))                        \
  X(KernelInfo_GetOutputCount, 231, Failure*(const OrtKernelInfo*, size_t*))                       \
  X(KernelInfo_GetInputTypeInfo, 234, Failure*(const OrtKernelInfo*, size_t, OrtTypeInfo**))       \
  X(KernelInfo_GetOutputTypeInfo, 235, Failure*(const OrtKernelInfo*, size_t, OrtTypeInfo**))      \
  /* From `kNewerApiVersion` on. */                                                                \
  X(GetTensorElementTypeAndShapeDataReference, 414,                                                \
    Failure*(const OrtValue*, Enum*, const int64_t**, size_t*))
// clang-format on

// A table of function pointers, as long as its version makes it.
struct Api {
#define OPWRIGHT_METHOD(name, place, ...)                                 \
  template <class... Arguments>                                           \
  auto name(Arguments... arguments) const {                               \
    using Function = __VA_ARGS__;                                         \
    return reinterpret_cast<Function* const*>(this)[place](arguments...); \
  }
  OPWRIGHT_ORT_FUNCTIONS(OPWRIGHT_METHOD)
#undef OPWRIGHT_METHOD
};

struct ApiBase {
  const Api* (*get_api)(uint32_t version);
  const char* (*get_version)();
};

}  // namespace opwright::library::onnxruntime
