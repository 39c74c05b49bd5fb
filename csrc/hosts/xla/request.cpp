#include "opwright/hosts/xla/request.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "opwright/core/host_copy.h"
#include "opwright/hosts/views.h"

namespace opwright::xla {
namespace {

constexpr int kDeepestList = 32;

void check_intact(bool holds) { OPWRIGHT_CHECK(holds, "the custom call's arguments are corrupt"); }

OpwrightDtype dtype_of(const Buffer& buffer) {
  static const auto by_number = [] {
    std::array<OpwrightDtype, std::end(kElementTypes)[-1].number + 1> dtypes{};
    for (const auto& [number, dtype] : kElementTypes) dtypes[number] = hosts::to_table(dtype);
    return dtypes;
  }();
  const auto number = static_cast<size_t>(buffer.element_type);
  if (number < by_number.size() && by_number[number].bits != 0) return by_number[number];
  fail(ErrorKind::Type, "XLA's element type ", number, " is not supported");
}

const OpwrightOperator& find_operator(const OpwrightTable& table, Text text, size_t guess) {
  const std::string_view name(text.data, text.size);
  const std::span operators(table.operators, table.count);
  if (guess < table.count && operators[guess]->name == name) return *operators[guess];
  for (const OpwrightOperator* each : operators) {
    if (each->name == name) return *each;
  }
  fail(ErrorKind::NotImplemented, "this build of ", table.package, " has no operator ", name);
}

}  // namespace

uint64_t NoSeeds::next() {
  fail(ErrorKind::Value, "the kernel draws random numbers, so its generator must be a JAX key");
}

void check_attributes(const CallFrame& frame) {
  const Attributes& attributes = frame.attributes;
  check_intact(attributes.size == 2 && attributes.types[0] == kArrayAttribute &&
               attributes.types[1] == kStringAttribute && arguments_of(frame).element_type == kS64);
}

Request::Request(const OpwrightTable& table, const CallFrame& frame, OpwrightDevice device)
    : frame_(frame), device_(device) {
  const Array& array = arguments_of(frame);
  words_ = {static_cast<const int64_t*>(array.data), array.size};
  const std::span<const int64_t> head = next_words(4);
  if (head[0] != kFormat) {
    fail(ErrorKind::NotImplemented, "this call was made for a newer build of ", table.package);
  }
  callee_ = &find_operator(table, operator_of(frame), head[1]);
  check_intact(head[2] <= INT32_MAX);
  places_ = next_words(2 * std::max<int64_t>(head[2], -1));
  count_ = head[3];
  // Every value takes a word, and every tensor as many as it has views.
  values_.reserve(words_.size());
  tensors_.reserve(words_.size());
}

std::span<const int64_t> Request::next_words(int64_t count) {
  check_intact(static_cast<size_t>(count) <= words_.size());
  return std::exchange(words_, words_.subspan(count)).first(count);
}

int64_t Request::next_word() { return next_words(1)[0]; }

std::span<const OpwrightValue> Request::read_arguments() {
  const std::span arguments(values_.take(count_), count_);
  for (OpwrightValue& each : arguments) read(each, 0);
  return arguments;
}

void Request::read(OpwrightValue& value, int depth) {
  const int64_t tag = next_word();
  value.tag = static_cast<int32_t>(tag);
  switch (tag) {
    case OPWRIGHT_NONE:
      return;
    case OPWRIGHT_TENSOR:
      value.as.tensor = &next_buffer(frame_.operands);
      return;
    case kWritten:
    case kOnHost:
      value.tag = OPWRIGHT_TENSOR;
      value.as.tensor = tag == kWritten ? &next_written() : &next_on_host();
      return;
    case kSeed: {
      const TensorBase bits = hosts::borrow(next_on_host());
      check_intact(bits.nbytes() == sizeof(value.as.integer));
      value.tag = OPWRIGHT_UINT;
      std::memcpy(&value.as.integer, bits.data_ptr(), sizeof(value.as.integer));
      return;
    }
    case kNoSeed:
      value.tag = OPWRIGHT_NONE;
      if (!no_seeds_) no_seeds_.emplace();
      return;
    case kSize: {
      const OpwrightTensor& empty = next_buffer(frame_.operands);
      check_intact(empty.ndim > 0);
      value.tag = OPWRIGHT_INT;
      value.as.integer = empty.shape[empty.ndim - 1];
      return;
    }
    case OPWRIGHT_COMPLEX:
      std::memcpy(value.as.real, next_words(2).data(), sizeof(value.as.real));
      return;
    case OPWRIGHT_STRING:
      value.size = next_word();
      check_intact(value.size <= words_.size_bytes());
      value.as.text = reinterpret_cast<const char*>(words_.data());
      next_words(static_cast<int64_t>((value.size + 7) / 8));
      return;
    case OPWRIGHT_LIST: {
      check_intact(depth < kDeepestList);
      value.size = next_word();
      OpwrightValue* items = values_.take(value.size);
      for (size_t i = 0; i < value.size; ++i) read(items[i], depth + 1);
      value.as.items = items;
      return;
    }
    default:
      check_intact(tag >= OPWRIGHT_BOOL && tag <= OPWRIGHT_FLOAT);
      std::memcpy(&value.as, next_words(1).data(), sizeof(int64_t));
  }
}

const OpwrightTensor& Request::next_buffer(const Buffers& buffers) {
  const int64_t position = next_word();
  check_intact(position >= 0 && position < buffers.size);
  const Buffer& buffer = *buffers.items[position];
  return *tensors_.take(1) = {.data = buffer.data,
                              .device = device_,
                              .ndim = static_cast<int32_t>(buffer.rank),
                              .dtype = dtype_of(buffer),
                              .shape = buffer.dims,
                              .strides = nullptr,
                              .byte_offset = 0};
}

// The two are one buffer wherever XLA honours the alias that it was given.
const OpwrightTensor& Request::next_written() {
  const OpwrightTensor& before = next_buffer(frame_.operands);
  const OpwrightTensor& after = next_buffer(frame_.results);
  if (before.data != after.data) {
    const TensorBase from = hosts::borrow(before);
    const TensorBase to = hosts::borrow(after);
    check_intact(from.sizes() == to.sizes() && from.dtype() == to.dtype());
    copy_elements(to, from);
  }
  return after;
}

const OpwrightTensor& Request::next_on_host() {
  const OpwrightTensor& operand = next_buffer(frame_.operands);
  if (operand.device.type == dlpack::kCpu) return operand;
  const TensorBase& copy = host_copies_.emplace_back(to_host(hosts::borrow(operand)));
  return *tensors_.take(1) = std::bit_cast<OpwrightTensor>(dlpack::view_of(copy));
}

const char* Request::place(int32_t index, OpwrightTensor& wanted) {
  const auto at = 2 * static_cast<size_t>(index);
  if (at >= places_.size() || places_[at] < 0 || places_[at] >= frame_.results.size) {
    return "the call was traced without it";
  }
  const Buffer& buffer = *frame_.results.items[places_[at]];
  const bool is_padded = places_[at + 1] != 0;
  bool fits = buffer.rank == wanted.ndim &&
              std::bit_cast<uint32_t>(dtype_of(buffer)) == std::bit_cast<uint32_t>(wanted.dtype);
  for (int32_t d = 0; fits && d < wanted.ndim; ++d) {
    fits = is_padded ? wanted.shape[d] <= buffer.dims[d] : wanted.shape[d] == buffer.dims[d];
  }
  if (!fits) return "the call was traced for another shape or dtype";
  if (is_padded) padded_strides_ = dense_strides({buffer.dims, static_cast<size_t>(buffer.rank)});
  wanted.data = buffer.data;
  wanted.device = device_;
  wanted.strides = is_padded ? padded_strides_.data() : nullptr;
  return nullptr;
}

}  // namespace opwright::xla
