// The project's own library.

#include "helper.h"

float sum(const float* values, long count) {
  return count == 0 ? 0 : values[0] + sum(values + 1, count - 1);
}
