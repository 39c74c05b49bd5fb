/* What a 64-bit program that was compiled against version 1 has built in. Only ever add to it. */
#include "deployed.h"

#define NUMBER(name, value) _Static_assert((name) == (value), #name)
#define MEMBER(owner, name, offset, ...)                                      \
  _Static_assert(offsetof(owner, name) == (offset) &&                         \
                     _Generic(((owner*)0)->name, __VA_ARGS__: 1, default: 0), \
                 #owner "." #name)

NUMBER(OPWRIGHT_OK, 0);
NUMBER(OPWRIGHT_RUNTIME_ERROR, 1);
NUMBER(OPWRIGHT_VALUE_ERROR, 2);
NUMBER(OPWRIGHT_TYPE_ERROR, 3);
NUMBER(OPWRIGHT_INDEX_ERROR, 4);
NUMBER(OPWRIGHT_OVERFLOW_ERROR, 5);
NUMBER(OPWRIGHT_NOT_IMPLEMENTED, 6);
NUMBER(OPWRIGHT_OUT_OF_MEMORY, 7);
NUMBER(OPWRIGHT_BUFFER_ERROR, 8);

NUMBER(OPWRIGHT_NONE, 0);
NUMBER(OPWRIGHT_TENSOR, 1);
NUMBER(OPWRIGHT_BOOL, 2);
NUMBER(OPWRIGHT_INT, 3);
NUMBER(OPWRIGHT_UINT, 4);
NUMBER(OPWRIGHT_FLOAT, 5);
NUMBER(OPWRIGHT_COMPLEX, 6);
NUMBER(OPWRIGHT_STRING, 7);
NUMBER(OPWRIGHT_DTYPE, 8);
NUMBER(OPWRIGHT_DEVICE, 9);
NUMBER(OPWRIGHT_LIST, 10);

/* The program allocates these, so they cannot grow. */
NUMBER(sizeof(OpwrightValue), 32);
NUMBER(sizeof(OpwrightTensor), 48);
NUMBER(sizeof(OpwrightOutline), 1040);

MEMBER(OpwrightValue, tag, 0, int32_t);
MEMBER(OpwrightValue, size, 8, size_t);
MEMBER(OpwrightValue, as.tensor, 16, const OpwrightTensor*);
MEMBER(OpwrightValue, as.integer, 16, int64_t);
MEMBER(OpwrightValue, as.real, 16, double*);
MEMBER(OpwrightValue, as.text, 16, const char*);
MEMBER(OpwrightValue, as.dtype, 16, OpwrightDtype);
MEMBER(OpwrightValue, as.device, 16, OpwrightDevice);
MEMBER(OpwrightValue, as.items, 16, const OpwrightValue*);

MEMBER(OpwrightTensor, data, 0, void*);
MEMBER(OpwrightTensor, device.type, 8, int32_t);
MEMBER(OpwrightTensor, device.index, 12, int32_t);
MEMBER(OpwrightTensor, ndim, 16, int32_t);
MEMBER(OpwrightTensor, dtype.code, 20, uint8_t);
MEMBER(OpwrightTensor, dtype.bits, 21, uint8_t);
MEMBER(OpwrightTensor, dtype.lanes, 22, uint16_t);
MEMBER(OpwrightTensor, shape, 24, const int64_t*);
MEMBER(OpwrightTensor, strides, 32, const int64_t*);
MEMBER(OpwrightTensor, byte_offset, 40, uint64_t);

MEMBER(OpwrightOutline, device, 0, DLDevice);
MEMBER(OpwrightOutline, ndim, 8, int32_t);
MEMBER(OpwrightOutline, dtype, 12, DLDataType);
MEMBER(OpwrightOutline, shape, 16, int64_t*);
MEMBER(OpwrightOutline, strides, 528, int64_t*);

MEMBER(OpwrightHost, place, 0, const char* (*)(OpwrightHost*, int32_t, int32_t, OpwrightTensor*));
MEMBER(OpwrightHost, answer, 8, void (*)(OpwrightHost*, int32_t, int32_t, const OpwrightValue*));
MEMBER(OpwrightHost, fail, 16, void (*)(OpwrightHost*, OpwrightStatus, const char*));
MEMBER(OpwrightHost, stream, 24, void* (*)(OpwrightHost*, OpwrightDevice));
MEMBER(OpwrightHost, scratch, 32, void* (*)(OpwrightHost*, OpwrightDevice, size_t));

typedef OpwrightStatus Call(const OpwrightOperator*, const OpwrightValue*, size_t, OpwrightHost*);
MEMBER(OpwrightOperator, name, 0, const char*);
MEMBER(OpwrightOperator, schema, 8, const char*);
MEMBER(OpwrightOperator, infer, 16, Call*);
MEMBER(OpwrightOperator, run, 24, Call*);

MEMBER(OpwrightTable, version, 0, uint32_t);
MEMBER(OpwrightTable, package, 8, const char*);
MEMBER(OpwrightTable, count, 16, size_t);
MEMBER(OpwrightTable, operators, 24, const OpwrightOperator* const*);

#define FUNCTION(result, name, ...) \
  _Static_assert(_Generic(deployed_##name, result (*)(__VA_ARGS__): 1, default: 0), #name)

FUNCTION(int32_t, abi_version, void);
FUNCTION(const char*, last_error, void);
FUNCTION(void, free_result, void*);
FUNCTION(OpwrightStatus, use_stream, DLDevice, void*);
FUNCTION(const OpwrightTable*, operator_table, void);
FUNCTION(OpwrightStatus, register_with_torch, void);

/* Between them, these have every kind of argument and result. */
typedef const DLTensor* Tensor;
FUNCTION(OpwrightStatus, accumulate_, Tensor, Tensor, const Tensor*, size_t, Tensor);
FUNCTION(OpwrightStatus, leaky, Tensor, double, bool, Tensor);
FUNCTION(OpwrightStatus, noise, Tensor, const uint64_t*, Tensor);
FUNCTION(OpwrightStatus, copies, Tensor, int64_t, OpwrightValue**);
FUNCTION(OpwrightStatus, positives, Tensor, DLTensor**, Tensor);
FUNCTION(OpwrightStatus, positives_infer, Tensor, OpwrightOutline*, OpwrightOutline*);
FUNCTION(OpwrightStatus, survey, Tensor, double*, int64_t*, bool*, OpwrightValue**,
         OpwrightValue**);
FUNCTION(OpwrightStatus, spell_number, Tensor, const OpwrightValue*, const OpwrightValue*, Tensor);
FUNCTION(OpwrightStatus, spell, Tensor, const int64_t*, size_t, const double*, size_t, const char*,
         const char*, const DLDataType*, const int64_t*, const DLDevice*, const int64_t*, bool,
         Tensor);
