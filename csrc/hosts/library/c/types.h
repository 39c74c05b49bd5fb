/* The types of a library's typed functions, which follow those of the table. */
#ifndef OPWRIGHT_HOSTS_TYPES_H
#define OPWRIGHT_HOSTS_TYPES_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C */
#include <stdbool.h>
#include <stdint.h>

/* The little of DLPack that a call needs. A program that uses dlpack.h includes that first. */
#ifndef DLPACK_DLPACK_H_
typedef enum { kDLCPU = 1, kDLCUDA = 2 } DLDeviceType;
enum { kDLInt = 0, kDLUInt = 1, kDLFloat = 2, kDLBfloat = 4, kDLComplex = 5, kDLBool = 6 };

typedef struct DLDevice {
  DLDeviceType device_type;
  int32_t device_id;
} DLDevice;

typedef struct DLDataType {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} DLDataType;

typedef struct DLTensor {
  void* data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t* shape;
  int64_t* strides; /* in elements; null for a dense tensor in row-major order */
  uint64_t byte_offset;
} DLTensor;
#endif

enum { OPWRIGHT_ABI_VERSION = 1, OPWRIGHT_MAX_DIMS = 64 };

/* What shape inference says of a result. `ndim` is -1 if it is absent. A size is -1 if it depends
 * on the data, and then so is every stride. Other strides than these cost a copy. */
typedef struct OpwrightOutline {
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t shape[OPWRIGHT_MAX_DIMS];
  int64_t strides[OPWRIGHT_MAX_DIMS];
} OpwrightOutline;
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
