/* Calls the library's typed functions, and prints a line for each thing that it tries. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "deployed.h"

static const DLDataType kFloat32 = {kDLFloat, 32, 1};
static int64_t two[] = {2}, four[] = {4}, two_by_two[] = {2, 2};

static DLTensor tensor(void* data, DLDataType dtype, int32_t ndim, int64_t* shape) {
  const DLTensor made = {data, {kDLCPU, 0}, ndim, dtype, shape, NULL, 0};
  return made;
}

static void show(const char* what, OpwrightStatus status, const float* values, int64_t count) {
  printf("%s:", what);
  if (status != OPWRIGHT_OK) printf(" %d %s", status, deployed_last_error());
  for (int64_t i = 0; i < count && status == OPWRIGHT_OK; ++i) printf(" %g", values[i]);
  printf("\n");
}

static void show_outline(const char* what, const OpwrightOutline* outline) {
  printf("%s: %d axes", what, outline->ndim);
  for (int d = 0; d < outline->ndim; ++d) {
    printf(", %d by %d", (int)outline->shape[d], (int)outline->strides[d]);
  }
  printf("\n");
}

static void buffers(void) {
  float xs[] = {1, 2, 3, 4}, ws[] = {10, 100}, ys[8] = {0};
  int64_t transposed[] = {1, 2}, repeated[] = {0, 1}, negative[] = {-2, 2};
  const DLTensor x = tensor(xs, kFloat32, 2, two_by_two), w = tensor(ws, kFloat32, 1, two);
  const DLTensor y = tensor(ys, kFloat32, 2, two_by_two);
  DLTensor other = y;
  show("scale", deployed_scale(&x, &w, NULL, 2, &y), ys, 4);
  show("bias", deployed_scale(&x, &w, &w, 1, &y), ys, 4);
  other.strides = transposed;
  show("transposed result", deployed_scale(&x, &w, NULL, 1, &other), ys, 4);
  other.strides = repeated;
  show("repeated result", deployed_scale(&x, &w, NULL, 1, &other), ys, 4);
  other = y, other.byte_offset = 4 * sizeof(float);
  show("offset result", deployed_scale(&x, &w, NULL, 1, &other), ys + 4, 4);
  other = y, other.dtype.bits = 16;
  show("narrow result", deployed_scale(&x, &w, NULL, 1, &other), ys, 4);
  other = tensor(ys, kFloat32, 1, two);
  show("short result", deployed_scale(&x, &w, NULL, 1, &other), ys, 4);
  other = y, other.data = NULL;
  show("result with no memory", deployed_scale(&x, &w, NULL, 1, &other), ys, 4);
  show("result over x", deployed_scale(&x, &w, NULL, 1, &x), ys, 4);
  show("null result", deployed_scale(&x, &w, NULL, 1, NULL), ys, 4);
  show("null argument", deployed_scale(NULL, &w, NULL, 1, &y), ys, 4);
  other = x, other.shape = negative;
  show("negative size", deployed_scale(&other, &w, NULL, 1, &y), ys, 4);
  other = tensor(xs, kFloat32, 1, four);
  show("contract", deployed_scale(&x, &other, NULL, 1, &y), ys, 4);
  ys[3] = -1;
  show("kernel", deployed_require_positive(&y), ys, 0);
}

/* A call must see every way in which it differs from the last. */
static void repeats(void) {
  float xs[] = {1, 2, 3, 4, 5, 6}, ys[3];
  int64_t three[] = {3}, every_other[] = {2};
  const DLTensor x = tensor(xs, kFloat32, 1, three), y = tensor(ys, kFloat32, 1, three);
  DLTensor other = tensor(xs + 3, kFloat32, 1, three);
  deployed_scale(&x, &x, NULL, 1, &y);
  show("other memory", deployed_scale(&x, &other, NULL, 1, &y), ys, 3);
  show("other number", deployed_scale(&x, &x, NULL, 2, &y), ys, 3);
  show("other optional", deployed_scale(&x, &x, &x, 1, &y), ys, 3);
  other.data = xs + 2;
  show("now overlapping", deployed_scale(&x, &x, NULL, 1, &other), ys, 3);
  other = x, other.strides = every_other;
  show("other strides", deployed_scale(&other, &x, NULL, 1, &y), ys, 3);
  other = x, other.byte_offset = 1;
  show("now misaligned", deployed_scale(&other, &x, NULL, 1, &y), ys, 3);
  other = x, other.dtype.code = kDLInt;
  printf("other dtype: %d\n", deployed_scale(&other, &x, NULL, 1, &y));
}

static void kept_tensors(void) {
  float xs[2], ys[3];
  const DLTensor x = tensor(xs, kFloat32, 1, two), y = tensor(ys, kFloat32, 1, (int64_t[]){3});
  for (int i = 2; i <= 4; ++i) {
    xs[0] = (float)i, xs[1] = 10 * (float)i;
    show("recalled", deployed_recall(&x, &y), ys, 3);
  }
}

static void at_exit(void) {
  float xs[] = {2, 3}, ys[2];
  const DLTensor x = tensor(xs, kFloat32, 1, two), y = tensor(ys, kFloat32, 1, two);
  show("at exit", deployed_scale(&x, &x, NULL, 1, &y), ys, 2);
  show("refused at exit", deployed_scale(&x, &x, NULL, 1, &x), ys, 2);
}

static void inference(void) {
  int64_t shape[] = {2, 3, 4, 5};
  const DLTensor image = tensor(NULL, kFloat32, 4, shape), x = tensor(NULL, kFloat32, 1, four);
  OpwrightOutline first, second;
  deployed_to_last_infer(&image, &first);
  show_outline("channels last", &first);
  deployed_positives_infer(&x, &first, NULL);
  show_outline("data-dependent", &first);
  deployed_extremes_infer(&x, false, &first, &second, NULL);
  show_outline("absent", &first);
  show_outline("present", &second);
  show("refused inference", deployed_first_half_infer(&x, &first), NULL, 0);
}

static void writes_and_lists(void) {
  float totals[] = {1, 2}, parts[] = {10, 20}, sum = 0;
  int32_t where = 0;
  const DLTensor total = tensor(totals, kFloat32, 1, two), part = tensor(parts, kFloat32, 1, two);
  const DLTensor result = tensor(&sum, kFloat32, 0, NULL);
  const DLTensor index = tensor(&where, (DLDataType){kDLInt, 32, 1}, 0, NULL);
  const DLTensor* both[] = {&part, &part};
  show("list", deployed_accumulate_(&total, NULL, both, 2, &result), totals, 2);
  show("empty list", deployed_accumulate_(&total, NULL, NULL, 0, &result), &sum, 1);
  show("null list", deployed_accumulate_(&total, NULL, NULL, 2, &result), &sum, 1);
  show("in place", deployed_negate_(&total), totals, 2);
  show("absent result", deployed_extremes(&part, false, NULL, &result, &index), &sum, 1);
  show("one place twice", deployed_extremes(&part, true, &result, &result, &index), &sum, 1);
}

static void plain_values(void) {
  char text[129] = {0};
  int64_t length[] = {128}, pair[] = {4, 5}, format = 2, maybe = -7;
  const double reals[] = {0.1};
  const DLDevice cpu = {kDLCPU, 0};
  const DLTensor x = tensor(&maybe, kFloat32, 1, two);
  const DLTensor result = tensor(text, (DLDataType){kDLUInt, 8, 1}, 1, length);
  const OpwrightValue yes = {OPWRIGHT_BOOL, 0, {.integer = 1}};
  const OpwrightValue z = {OPWRIGHT_COMPLEX, 0, {.real = {1.5, -2}}};
  deployed_spell(&x, pair, 2, reals, 1, "a", NULL, &kFloat32, &format, &cpu, &maybe, true, &result);
  printf("values: %s\n", text);
  deployed_spell_number(&x, &yes, &z, &result);
  printf("numbers: %s\n", text);
}

static void owned_results(void) {
  float xs[] = {3, -1, 4, -1};
  int64_t count = 0;
  double total = 0;
  bool is_empty = true;
  const DLTensor x = tensor(xs, kFloat32, 1, four), square = tensor(xs, kFloat32, 2, two_by_two);
  const DLTensor counted = tensor(&count, (DLDataType){kDLInt, 64, 1}, 0, NULL);
  DLTensor* kept = NULL;
  OpwrightValue *list = NULL, *name = NULL;
  const OpwrightStatus status = deployed_positives(&x, &kept, &counted);
  show("kept", status, kept->data, kept->shape[0]);
  deployed_free_result(kept);
  deployed_positives(&square, &kept, &counted);
  printf("after a failure: %s\n", kept == NULL ? "null" : "dangling");
  deployed_copies(&x, 2, &list);
  show("last copy", OPWRIGHT_OK, list->as.items[list->size - 1].as.tensor->data, 4);
  deployed_free_result(list);
  deployed_survey(&square, &total, &count, &is_empty, &name, &list);
  printf("survey: %g %d %d %s %d\n", total, (int)count, is_empty, name->as.text, (int)list->size);
  deployed_free_result(name);
  deployed_free_result(list);
}

/* Counts the calls that give another thread's value or message. */
static void* work(void* own) {
  int64_t* size = own;
  float x = (float)*size, ys[8], wrong = 0;
  char message[64];
  const DLTensor from = tensor(&x, kFloat32, 0, NULL), to = tensor(ys, kFloat32, 1, size);
  const DLTensor vector = tensor(&x, kFloat32, 1, (int64_t[]){1});
  snprintf(message, sizeof(message), "has shape (%d,), expected (9,)", (int)*size);
  for (int i = 0; i < 2000; ++i) {
    wrong += deployed_repeat_first(&vector, *size, &to) != OPWRIGHT_OK || ys[*size - 1] != x;
    wrong += deployed_repeat_first(&from, *size, &to) == OPWRIGHT_OK;
    deployed_repeat_first(&vector, 9, &to);
    wrong += strstr(deployed_last_error(), message) == NULL;
  }
  *size = (int64_t)wrong;
  return NULL;
}

int main(void) {
  pthread_t threads[3];
  int64_t sizes[] = {2, 3, 4};
  atexit(at_exit);
  buffers();
  repeats();
  kept_tensors();
  inference();
  writes_and_lists();
  plain_values();
  owned_results();
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, work, &sizes[i]);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
  printf("threads: %d wrong\n", (int)(sizes[0] + sizes[1] + sizes[2]));
  printf("version: %d %s\n", deployed_abi_version(), deployed_operator_table()->package);
  show("no libtorch", deployed_register_with_torch(), NULL, 0);
  show("no CUDA", deployed_use_stream((DLDevice){kDLCUDA, 0}, NULL), NULL, 0);
  return 0;
}
