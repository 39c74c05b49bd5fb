// Runs one of the functions in elements.h over whole tensors, on whichever device they are.
#pragma once

#include <initializer_list>
#include <variant>

#include "opwright/core/loops/strided_loop.h"
#include "opwright/core/tensor/tensor_base.h"
#include "opwright/ops/elements/elements.h"

namespace opwright::elements {

using Function = std::variant<Extremes, CountSet, ListSet, Coordinate, AddOffset, Gather, Scatter,
                              Accumulate, Quantize<int8_t>, Quantize<uint8_t>, Quantize<int32_t>,
                              Dequantize<int8_t>, Dequantize<uint8_t>, Dequantize<int32_t>>;

inline constexpr size_t kMaxOperands = 4;
using Loop = StridedLoop<kMaxOperands>;

// The operands have one shape and one device. Meta tensors have nothing to compute.
void for_each(const Function& function, std::initializer_list<TensorBase> operands);

// Called from a static initialiser by each kind of device but the CPU.
using Runner = void (*)(const Function& function, const Loop& loop, Device device);
void register_runner(DeviceType type, Runner runner) noexcept;

}  // namespace opwright::elements
