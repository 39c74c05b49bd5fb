// Resolves the values that refer to a host's operands.
#include "opwright/hosts/operands.h"

#include <cstring>

#include "opwright/core/host_copy.h"
#include "opwright/hosts/frame.h"

namespace opwright::hosts {

const TensorBase& Frame::operand(int64_t /*position*/) {
  refuse(ErrorKind::Type, "has a tag that the table does not define");
}

const TensorBase& Frame::output_for(size_t /*position*/, const TensorBase& written) {
  return written;
}

const TensorBase& Frame::operand_on_host(int64_t position) {
  const TensorBase& tensor = operand(position);
  return tensor.is_cpu() ? tensor : arena_.make<TensorBase>(to_host(tensor));
}

const TensorBase& Frame::tensor_operand(const OpwrightValue& value) {
  if (value.tag == kOnHost) return operand_on_host(value.as.integer);
  expect(value.tag == kWritten, "a tensor");
  // Others may still read the operand, unless the host has made the two one buffer.
  const TensorBase& before = operand(value.as.integer);
  const TensorBase& after = output_for(value.size, before);
  if (before.data_ptr() != after.data_ptr()) copy_elements(after, before);
  return after;
}

const OpwrightValue& Frame::resolved(const OpwrightValue& value) {
  return value.tag < kWritten ? value : arena_.make<OpwrightValue>(number_operand(value));
}

[[gnu::noinline]] OpwrightValue Frame::number_operand(const OpwrightValue& value) {
  const auto integer = [](OpwrightTag tag, int64_t number) {
    return OpwrightValue{tag, 0, {.integer = number}};
  };
  const auto real = [](double number) {
    return OpwrightValue{OPWRIGHT_FLOAT, 0, {.real = {number, 0}}};
  };
  if (value.tag == kSize) return integer(OPWRIGHT_INT, operand(value.as.integer).size(-1));
  if (value.tag != kSeed && value.tag != kBytes && value.tag != kElement) return value;
  const TensorBase& tensor = operand_on_host(value.as.integer);
  if (value.tag != kElement) {
    const bool is_seed = value.tag == kSeed;
    OpwrightValue number{is_seed ? OPWRIGHT_UINT : static_cast<int32_t>(value.size), 0, {}};
    expect(tensor.nbytes() == (is_seed ? 8 : 16), "the bytes of one number");
    std::memcpy(&number.as, tensor.data_ptr(), tensor.nbytes());
    return number;
  }
  if (tensor.numel() == 1) {
    if (tensor.dtype() == kInt64) return integer(OPWRIGHT_INT, *tensor.data<int64_t>());
    if (tensor.dtype() == kBool) return integer(OPWRIGHT_BOOL, *tensor.data<uint8_t>());
    if (tensor.dtype() == kFloat32) return real(*tensor.data<float>());
    if (tensor.dtype() == kFloat64) return real(*tensor.data<double>());
  }
  refuse(ErrorKind::Type, "must be one int64, bool, float32 or float64");
}

}  // namespace opwright::hosts
