// As much of XLA's foreign function interface as a handler needs, declared from its specification.
// tests/hosts/test_xla_abi.py holds it to jaxlib's own header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/numeric/scalar_type.h"

namespace opwright::xla {

// A runtime that is older than the version which a handler claims refuses to start at all.
inline constexpr int kMajorVersion = 0;
inline constexpr int kMinorVersion = 1;

inline constexpr int kMetadataExtension = 1;
inline constexpr uint32_t kCanBeCaptured = 1;
inline constexpr int kArrayAttribute = 1;
inline constexpr int kStringAttribute = 4;
inline constexpr int kInvalidArgument = 3;
inline constexpr int kResourceExhausted = 8;
inline constexpr int kUnimplemented = 12;
inline constexpr int kInternal = 13;

struct ElementType {
  int number;
  ScalarType dtype;
};

inline constexpr int kS64 = 5;
inline constexpr ElementType kElementTypes[] = {
    {1, kBool},
    {2, kInt8},
    {3, kInt16},
    {4, kInt32},
    {kS64, kInt64},
    {6, kUInt8},
    {7, kUInt16},
    {8, kUInt32},
    {9, kUInt64},
    {10, kFloat16},
    {11, kFloat32},
    {12, kFloat64},
    {15, kComplex64},
    {16, kBFloat16},
    {18, kComplex128},
    {19, kFloat8_e5m2},
    {20, kFloat8_e4m3fn},
    {24, kFloat8_e5m2fnuz},
    {25, kFloat8_e4m3fnuz},
    {33, kFloat8_e8m0fnu},
};

struct Context;
struct Failure;

struct Extension {
  size_t struct_size;
  int type;
  Extension* next;
};

// How nearly every structure starts.
struct Header {
  size_t struct_size;
  Extension* extension;
};

template <class Struct>
inline constexpr Header kHeaderOf{sizeof(Struct), nullptr};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  size_t struct_size;
  Version version;
  uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Buffer {
  Header header;
  int element_type;
  void* data;
  int64_t rank;
  const int64_t* dims;
};

struct Buffers {
  Header header;
  int64_t size;
  const int* types;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  size_t size;
};

struct Array {
  int element_type;
  size_t size;
  const void* data;
};

// In the order of their names.
struct Attributes {
  Header header;
  int64_t size;
  const int* types;
  const Text* const* names;
  const void* const* items;
};

struct CreateFailure {
  Header header;
  const char* message;
  int code;
};

struct GetMessage {
  Header header;
  Failure* failure;
  const char* message;
  int code;  // newer versions write this too
};

struct DestroyFailure {
  Header header;
  Failure* failure;
};

struct GetStream {
  Header header;
  Context* context;
  void* stream;
};

struct Allocate {
  Header header;
  Context* context;
  size_t size;
  size_t alignment;
  void* data;
};

struct Free {
  Header header;
  Context* context;
  size_t size;
  void* data;
};

// The functions after these have moved between versions.
struct Api {
  Header header;
  Version version;
  const void* internal;
  Failure* (*create_failure)(CreateFailure*);
  void (*get_message)(GetMessage*);
  void (*destroy_failure)(DestroyFailure*);
  const void* register_handler;
  Failure* (*get_stream)(GetStream*);
  const void* types_and_state[4];
  Failure* (*allocate)(Allocate*);
  Failure* (*free)(Free*);
};

// `api` may be null when the frame only asks for a handler's metadata.
struct CallFrame {
  Header header;
  const Api* api;
  Context* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

}  // namespace opwright::xla
