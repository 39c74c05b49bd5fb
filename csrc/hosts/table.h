/* A package's operators as plain C, for hosts that know neither C++ nor Python.
 *
 * A version only ever adds tags, and members at the end of a structure. Any thread may call
 * anything here, and no exception leaves it. */
#ifndef OPWRIGHT_HOSTS_TABLE_H
#define OPWRIGHT_HOSTS_TABLE_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OPWRIGHT_TABLE_VERSION = 1 };

/* These three have the layouts and the codes of DLPack's DLDevice, DLDataType and DLTensor. */
typedef struct OpwrightDevice {
  int32_t type;
  int32_t index;
} OpwrightDevice;

typedef struct OpwrightDtype {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} OpwrightDtype;

typedef struct OpwrightTensor {
  void* data;
  OpwrightDevice device;
  int32_t ndim;
  OpwrightDtype dtype;
  const int64_t* shape;
  const int64_t* strides; /* in elements; null for a dense tensor in row-major order */
  uint64_t byte_offset;
} OpwrightTensor;

/* An int may stand for a float, and either for a complex number. A dtype or a device may be given
 * by name, as a string. A layout or a memory format is an int, with PyTorch's number. */
typedef enum OpwrightTag {
  OPWRIGHT_NONE,
  OPWRIGHT_TENSOR,
  OPWRIGHT_BOOL, /* in `integer` */
  OPWRIGHT_INT,
  OPWRIGHT_UINT, /* in `integer`: a Scalar above the range of an int, or a Generator's seed */
  OPWRIGHT_FLOAT,
  OPWRIGHT_COMPLEX,
  OPWRIGHT_STRING,
  OPWRIGHT_DTYPE,
  OPWRIGHT_DEVICE,
  OPWRIGHT_LIST
} OpwrightTag;

typedef struct OpwrightValue {
  int32_t tag;
  size_t size; /* the bytes of a string, or the items of a list */
  union {
    const OpwrightTensor* tensor;
    int64_t integer;
    double real[2];
    const char* text; /* UTF-8, with no need of a terminator */
    OpwrightDtype dtype;
    OpwrightDevice device;
    const struct OpwrightValue* items;
  } as;
} OpwrightValue;

/* Each failure is named after the exception that a call from Python would raise. */
typedef enum OpwrightStatus {
  OPWRIGHT_OK,
  OPWRIGHT_RUNTIME_ERROR,
  OPWRIGHT_VALUE_ERROR,
  OPWRIGHT_TYPE_ERROR,
  OPWRIGHT_INDEX_ERROR,
  OPWRIGHT_OVERFLOW_ERROR,
  OPWRIGHT_NOT_IMPLEMENTED,
  OPWRIGHT_OUT_OF_MEMORY,
  OPWRIGHT_BUFFER_ERROR
} OpwrightStatus;

/* What the caller does for one call. A host keeps its own state in a structure that starts with
 * this one. Whatever it is shown lasts until its function returns; whatever it gives must last
 * until the call does. A result that is a written argument is never mentioned. */
typedef struct OpwrightHost {
  /* Finds memory for a tensor of the result at `index`; `item` counts those of a list. It sets
   * `data`, and may change `strides` and `device`, at the cost of a copy. It returns null, or else
   * why it cannot. `infer` needs no memory, and has -1 for a size that depends on the data. */
  const char* (*place)(struct OpwrightHost* host, int32_t index, int32_t item,
                       OpwrightTensor* tensor);
  /* Takes a result, or an item of one, that is absent or is no tensor. It may be null. */
  void (*answer)(struct OpwrightHost* host, int32_t index, int32_t item,
                 const OpwrightValue* value);
  /* Called once, before a failure's status is returned. */
  void (*fail)(struct OpwrightHost* host, OpwrightStatus status, const char* message);
  /* A device's stream, and working memory for that stream, or null if there is none left. Without
   * these two, the package uses its own. */
  void* (*stream)(struct OpwrightHost* host, OpwrightDevice device);
  void* (*scratch)(struct OpwrightHost* host, OpwrightDevice device, size_t nbytes);
} OpwrightHost;

struct OpwrightOperator;

/* Takes a value for every argument, in the schema's order. */
typedef OpwrightStatus OpwrightCall(const struct OpwrightOperator* self,
                                    const OpwrightValue* arguments, size_t count,
                                    OpwrightHost* host);

typedef struct OpwrightOperator {
  const char* name; /* with its overload: "to.dtype" */
  const char* schema;
  /* Makes every check that `run` does, and describes the results. It reads no element, so `data`
   * may be null. It is null for an operator with neither a contract nor a shape function. */
  OpwrightCall* infer;
  OpwrightCall* run;
} OpwrightOperator;

typedef struct OpwrightTable {
  uint32_t version;
  const char* package;
  size_t count;
  const OpwrightOperator* const* operators; /* in the order of their names */
} OpwrightTable;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
