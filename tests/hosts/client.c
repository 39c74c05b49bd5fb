/* A host in plain C. It writes down all that the table tells it. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "table.h"

static char diary[2048];
static float memory[4][64];
static const int64_t every_other[] = {2};

typedef struct {
  OpwrightHost base;
  int is_full;
  int spreads;
} Host;

static void note(const char* format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(diary + strlen(diary), sizeof diary - strlen(diary), format, values);
  va_end(values);
}

static const char* place(OpwrightHost* host, int32_t index, int32_t item, OpwrightTensor* tensor) {
  note("place %d.%d bits %d shape", index, item, tensor->dtype.bits);
  for (int d = 0; d < tensor->ndim; ++d) note(" %d", (int)tensor->shape[d]);
  note("; ");
  tensor->data = memory[index];
  if (((Host*)host)->spreads) tensor->strides = every_other;
  return ((Host*)host)->is_full ? "the arena is full" : NULL;
}

static void answer(OpwrightHost* host, int32_t index, int32_t item, const OpwrightValue* value) {
  (void)host, (void)item;
  if (value->tag == OPWRIGHT_NONE) note("answer %d none; ", index);
  if (value->tag == OPWRIGHT_FLOAT) note("answer %d %g; ", index, value->as.real[0]);
}

static void fail(OpwrightHost* host, OpwrightStatus status, const char* message) {
  (void)host;
  note("fail %d %s; ", (int)status, message);
}

/* `arguments` has a letter for each: a vector of `sizes` in turn, a float, a bool, a string, or
 * the CUDA device that PyTorch means by no index. */
const char* call(const OpwrightTable* table, const char* name, const char* how,
                 const char* arguments, const int64_t* sizes) {
  static float data[] = {3, -1, 2, 13};
  Host host = {{place, answer, fail, NULL, NULL}, !strcmp(how, "full"), !strcmp(how, "spread")};
  const int infers = !strcmp(how, "infer");
  OpwrightTensor tensors[8];
  OpwrightValue values[8];
  const OpwrightOperator* found = NULL;
  for (size_t i = 0; i < table->count; ++i) {
    if (!strcmp(table->operators[i]->name, name)) found = table->operators[i];
  }
  if (table->version != OPWRIGHT_TABLE_VERSION || found == NULL) return "absent";
  if (!strcmp(how, "schema")) return found->schema;

  for (size_t i = 0; arguments[i] != 0; ++i) {
    const OpwrightTensor vector = {infers ? NULL : data, {1, 0}, 1, {2, 32, 1}, sizes, NULL, 0};
    const OpwrightValue tensor = {OPWRIGHT_TENSOR, 0, {.tensor = &tensors[i]}};
    const OpwrightValue real = {OPWRIGHT_FLOAT, 0, {.real = {0.5}}};
    const OpwrightValue no = {OPWRIGHT_BOOL, 0, {.integer = 0}};
    const OpwrightValue text = {OPWRIGHT_STRING, 1, {.text = "?"}};
    const OpwrightValue cuda = {OPWRIGHT_DEVICE, 0, {.device = {2, -1}}};
    const char kind = arguments[i];
    tensors[i] = vector;
    sizes += kind == 't';
    values[i] = kind == 't' ? tensor : kind == 'f' ? real : kind == 'b' ? no : text;
    if (kind == 'd') values[i] = cuda;
  }
  diary[0] = 0;
  memset(memory, 0, sizeof memory);
  OpwrightCall* const function = infers ? found->infer : found->run;
  if (function(found, values, strlen(arguments), &host.base) == OPWRIGHT_OK && !infers) {
    note("%g %g %g", memory[0][0], memory[0][1], memory[0][2]);
  }
  return diary;
}
