// Checks the memory that a C program offers for a result.
#pragma once

#include "opwright/hosts/table.h"

namespace opwright::library::c {

// Raises unless `offered` can hold the result that is `wanted`.
void check_buffer(const char* op, int32_t index, const OpwrightTensor* offered,
                  const OpwrightTensor& wanted);

// Whether `buffer` shares an element with a tensor in `value`. Both have been found valid.
bool shares_elements(const OpwrightTensor& buffer, const OpwrightValue& value);

}  // namespace opwright::library::c
