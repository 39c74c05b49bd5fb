#include "opwright/core/call/rehearsal.h"

#include "opwright/core/tensor/factory.h"

namespace opwright {

Dims Outline::strides_for(IntSpan actual) const {
  Dims strides = dense_strides(actual);
  int64_t stride = 1;
  for (size_t step = order.size(); step-- > 0;) {
    strides[order[step]] = stride;
    if (actual[order[step]] != 0) stride *= actual[order[step]];
  }
  return strides;
}

Rehearsal::Rehearsal() : outer_(std::exchange(current(), this)) {
  count_.fetch_add(1, std::memory_order_relaxed);
}

Rehearsal::~Rehearsal() {
  current() = outer_;
  count_.fetch_sub(1, std::memory_order_relaxed);
}

Rehearsal*& Rehearsal::current() {
  thread_local Rehearsal* innermost = nullptr;
  return innermost;
}

void Rehearsal::finish(std::initializer_list<const Outline*> results) {
  std::vector<Outline> copies;
  for (const Outline* each : results) copies.push_back(*each);
  finish_with(std::move(copies));
}

void Rehearsal::finish_with(std::vector<Outline> results) {
  current()->results_ = std::move(results);
  throw Over();
}

TensorBase placeholder_storage(Device device) {
  return borrow_tensor({.device = device}, {INT64_MAX}, {1}, kUInt8);
}

}  // namespace opwright
