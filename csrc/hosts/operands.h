// How a host that has numbered buffers, as a node of a graph does, refers to them in its arguments.
//
// These extend the table's tags. The value's `integer` is the operand's position. XLA's attribute
// and an ONNX node's are both read into such values, and `Frame` resolves them. Exported JAX
// modules hold the numbers.
#pragma once

#include <cstdint>

#include "opwright/hosts/table.h"

namespace opwright::hosts {

enum OperandTag : uint8_t {
  kWritten = 64,  // a tensor, whose place the output at the value's `size` takes
  kOnHost,        // a tensor that the operator wants on the CPU
  kSeed,          // eight bytes
  kSize,          // an int, which is the last size of an empty operand
  kNoSeed,        // an absent generator, where there is no default one
  kBytes,         // the sixteen bytes of a number whose tag is the value's `size`
  kElement,       // a number, which is the operand's only element
  kRead,          // a tensor
};

inline OpwrightValue operand_value(OperandTag tag, int64_t position, size_t size = 0) {
  return {tag, size, {.integer = position}};
}

}  // namespace opwright::hosts
