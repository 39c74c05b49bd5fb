// Reads what a custom call asks for. python/adapters/jax/request.py writes it.
//
// The attribute `operator` is an overload's name, and `arguments` is an array of words:
//
//   the format, where in the table to look first, the number of results, the number of arguments
//   for each result: its buffer, or -1; and whether that may be larger than the result
//   for each argument: a tag of the table's or an `OperandTag`, and what that tag needs
//
// Exported modules hold these, so a format that has been released is read for good.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "opwright/core/call/generator.h"
#include "opwright/core/tensor/tensor_base.h"
#include "opwright/hosts/table.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

inline constexpr int64_t kFormat = 1;

// Like OPWRIGHT_TENSOR, each but the last is followed by the position of an operand.
enum OperandTag : uint8_t {
  kWritten = 64,  // and by the result that takes its place
  kOnHost,        // a tensor that the operator wants on the CPU
  kSeed,          // eight bytes
  kSize,          // an int, which is the last size of an empty operand
  kNoSeed,        // an absent generator
};

// Room for a few values on the stack, and for more on the heap. Nothing in it ever moves.
template <class T>
class Pool {
 public:
  Pool() noexcept {}  // NOLINT: `= default` would have the values zeroed on every call
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    if (next_ - used_ != few_) delete[] (next_ - used_);
  }

  // Once, before anything is taken.
  void reserve(size_t count) {
    if (count > std::size(few_)) next_ = new T[count];
    capacity_ = count;
  }
  T* take(size_t count) {
    OPWRIGHT_CHECK(count <= capacity_ - used_, "the custom call's arguments are corrupt");
    used_ += count;
    return std::exchange(next_, next_ + count);
  }

 private:
  T few_[24];
  T* next_ = few_;
  size_t used_ = 0;
  size_t capacity_ = 0;
};

// JAX has no default generator, and XLA may merge or repeat calls that have the same operands.
class NoSeeds final : detail::SeedSource {
  uint64_t next() override;

  detail::DefaultSeeds scope_{*this};
};

// Raises unless the call has the two attributes, which the others then give.
void check_attributes(const CallFrame& frame);
inline const Array& arguments_of(const CallFrame& frame) {
  return *static_cast<const Array*>(frame.attributes.items[0]);
}
inline const Text& operator_of(const CallFrame& frame) {
  return *static_cast<const Text*>(frame.attributes.items[1]);
}

class Request {
 public:
  Request(const OpwrightTable& table, const CallFrame& frame, OpwrightDevice device);

  const OpwrightOperator& callee() const { return *callee_; }
  std::span<const OpwrightValue> read_arguments();

  // Points `wanted` at XLA's buffer for a result. It returns why it cannot, or else null.
  const char* place(int32_t index, OpwrightTensor& wanted);

 private:
  int64_t next_word();
  std::span<const int64_t> next_words(int64_t count);
  void read(OpwrightValue& value, int depth);
  const OpwrightTensor& next_buffer(const Buffers& buffers);
  const OpwrightTensor& next_written();
  const OpwrightTensor& next_on_host();

  const CallFrame& frame_;
  OpwrightDevice device_;
  const OpwrightOperator* callee_ = nullptr;
  std::span<const int64_t> words_;
  std::span<const int64_t> places_;
  size_t count_ = 0;
  Pool<OpwrightValue> values_;
  Pool<OpwrightTensor> tensors_;
  Dims padded_strides_;
  std::vector<TensorBase> host_copies_;
  std::optional<NoSeeds> no_seeds_;
};

}  // namespace opwright::xla
