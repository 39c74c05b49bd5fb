// Puts an entry point's results in the host's memory: directly where it can, and else by a copy.
#include "opwright/core/backend.h"
#include "opwright/core/host_copy.h"
#include "opwright/hosts/frame.h"
#include "opwright/hosts/views.h"

namespace opwright::hosts {
namespace {

OpwrightTensor wanted(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) {
  return {.data = nullptr,
          .device = to_table(resolve_device(device)),
          .ndim = static_cast<int32_t>(sizes.size()),
          .dtype = to_table(dtype),
          .shape = sizes.data(),
          .strides = strides.data(),
          .byte_offset = 0};
}

void show(OpwrightHost& host, const Row& row, int32_t index, int32_t item, OpwrightTensor& view) {
  if (const char* refusal = host.place(&host, index, item, &view)) {
    fail(ErrorKind::Runtime, row.head.name, "(): result ", index, " has no place: ", refusal);
  }
}

OpwrightValue integer(OpwrightTag tag, int64_t value) {
  return {.tag = tag, .size = 0, .as = {.integer = value}};
}

}  // namespace

TensorBase Frame::place(int32_t index, int32_t item, IntSpan sizes, IntSpan strides,
                        ScalarType dtype, Device device) {
  OpwrightTensor view = wanted(sizes, strides, dtype, device);
  show(host_, row_, index, item, view);
  return borrow_(view);
}

void Frame::describe(int32_t index, IntSpan sizes, IntSpan strides, ScalarType dtype,
                     bool on_host) {
  OpwrightTensor view = wanted(sizes, strides, dtype, on_host ? kCPU : device_);
  show(host_, row_, index, 0, view);
}

// The entry point allocates in order, and before any kernel can call another operator.
TensorBase Frame::take(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) {
  const std::span<const Made> results = row_.results;
  while (offered_ < results.size() && results[offered_] != Made::ByEntry) ++offered_;
  if (offered_ == results.size()) return {};
  const size_t index = offered_++;
  TensorBase given = place(static_cast<int32_t>(index), 0, sizes, strides, dtype, device);
  if (given.strides() == strides && given.device() == resolve_device(device)) return given;
  awaiting_copies_.resize(results.size());
  awaiting_copies_[index] = std::move(given);
  return {};
}

void Frame::give(int32_t index, int32_t item, const TensorBase& tensor) {
  const Made made = row_.results.begin()[index];
  if (made == Made::AsArgument) return;
  if (!tensor.defined()) return answer(index, item, {});
  if (made == Made::ByEntry && static_cast<size_t>(index) < offered_) {
    if (awaiting_copies_.empty() || !awaiting_copies_[index].defined()) return;
    return copy_elements(awaiting_copies_[index], tensor);
  }
  if (tensor.is_sparse() || tensor.is_quantized() || tensor.is_meta()) {
    fail(ErrorKind::Type, row_.head.name, "(): a host cannot hold a ", tensor.key(), " tensor");
  }
  const Dims strides = dense_strides_like(tensor.sizes(), tensor.strides());
  copy_elements(place(index, item, tensor.sizes(), strides, tensor.dtype(), tensor.device()),
                tensor);
}

void Frame::answer(int32_t index, int32_t item, const OpwrightValue& value) const {
  if (host_.answer != nullptr) host_.answer(&host_, index, item, &value);
}

void Frame::give(int32_t index, int32_t item, const Scalar& number) const {
  using enum Scalar::Kind;
  OpwrightValue value{.tag = number.kind() == Complex ? OPWRIGHT_COMPLEX : OPWRIGHT_FLOAT,
                      .size = 0,
                      .as = {.real = {number.real(), number.imag()}}};
  if (number.kind() == Bool) value = integer(OPWRIGHT_BOOL, number.to<int64_t>());
  if (number.kind() == Int) value = integer(OPWRIGHT_INT, number.to<int64_t>());
  if (number.kind() == UInt) {
    value = integer(OPWRIGHT_UINT, static_cast<int64_t>(number.to<uint64_t>()));
  }
  answer(index, item, value);
}

void Frame::give(int32_t index, int32_t item, Complex<double> number) const {
  const auto [real, imag] = number;
  give(index, item, Scalar::complex(real, imag));
}

void Frame::give(int32_t index, int32_t item, const std::string& text) const {
  answer(index, item, {.tag = OPWRIGHT_STRING, .size = text.size(), .as = {.text = text.data()}});
}

void Frame::give(int32_t index, int32_t item, ScalarType dtype) const {
  answer(index, item, {.tag = OPWRIGHT_DTYPE, .size = 0, .as = {.dtype = to_table(dtype)}});
}

void Frame::give(int32_t index, int32_t item, Device device) const {
  answer(index, item, {.tag = OPWRIGHT_DEVICE, .size = 0, .as = {.device = to_table(device)}});
}

void Frame::give(int32_t index, int32_t item, Layout layout) const {
  answer(index, item, integer(OPWRIGHT_INT, static_cast<int64_t>(layout)));
}

void Frame::give(int32_t index, int32_t item, MemoryFormat format) const {
  answer(index, item, integer(OPWRIGHT_INT, static_cast<int64_t>(format)));
}

}  // namespace opwright::hosts
