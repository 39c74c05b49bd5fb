// The structures of DLPack 1.3, declared from its specification.
// They have names of their own, so that a user's dlpack.h can be included beside them.
#pragma once

#include <cstdint>

namespace opwright::dlpack {

struct Version {
  uint32_t major;
  uint32_t minor;
};
inline constexpr Version kVersion{1, 3};

enum DeviceCode : int32_t {
  kCpu = 1,
  kCuda = 2,
  kCudaHost = 3,
  kRocm = 10,
  kRocmHost = 11,
  kCudaManaged = 13,
};

struct DeviceId {
  int32_t type;
  int32_t index;
};

struct DataType {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;

  bool operator==(const DataType&) const = default;
};

// DLTensor
struct View {
  void* data;
  DeviceId device;
  int32_t ndim;
  DataType dtype;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
};

// DLManagedTensor, from before there were versions
struct Legacy {
  View view;
  void* context;
  void (*deleter)(Legacy*);
};

inline constexpr uint64_t kReadOnly = 1;
inline constexpr uint64_t kIsCopy = 2;

// DLManagedTensorVersioned
struct Managed {
  Version version;
  void* context;
  void (*deleter)(Managed*);
  uint64_t flags;
  View view;
};

// DLPackExchangeAPI. Each function returns 0 on success, and none synchronises a stream.
struct ExchangeTable {
  using SetError = void (*)(void* context, const char* kind, const char* message);

  Version version;
  const ExchangeTable* older;
  int (*allocate)(View* prototype, Managed** out, void* error_context, SetError set_error);
  int (*managed_from_object)(void* object, Managed** out);
  int (*managed_to_object)(Managed* managed, void** out);
  int (*view_from_object)(void* object, View* out);  // may be null
  int (*current_stream)(int32_t device_type, int32_t device_index, void** out);
};

inline constexpr char kExchangeAttribute[] = "__dlpack_c_exchange_api__";
inline constexpr char kExchangeCapsule[] = "dlpack_exchange_api";

}  // namespace opwright::dlpack
