// What is known of a call's results before its kernel runs, and who may ask for that.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

struct Outline {
  static constexpr int64_t kUnknown = -1;

  Dims sizes;   // kUnknown where the data decides
  Dims limits;  // for each such size in turn, its bound or kUnknown
  Dims order;   // the axes from slowest to fastest; empty if that is row-major
  ScalarType dtype{};
  bool is_present = true;
  bool on_host = false;  // it is on the CPU, whichever device the call is on

  Device device(Device of_call) const { return on_host ? Device(kCPU) : of_call; }

  // Of a dense tensor that has these sizes in `order`.
  Dims strides_for(IntSpan actual) const;
  // Whether `tensor` has those strides, along each axis where that matters.
  bool is_order_of(const TensorBase& tensor) const {
    return order.empty() || tensor.numel() == 0 ? tensor.is_contiguous() : has_strides(tensor);
  }

  TensorBase allocate(Device of_call) const;

 private:
  bool has_strides(const TensorBase& tensor) const;
};

namespace detail {

// Is given each new result of a call that is only inferred, in order.
class OutlineReceiver {
 public:
  virtual void take(const Outline& result, Device of_call) = 0;

 protected:
  ~OutlineReceiver() = default;
};

// A caller that has memory of its own for the results.
class ResultHost {
 public:
  // Exactly such a tensor, for the result at `index`.
  virtual TensorBase provide(size_t index, const Outline& result, Device of_call) = 0;
  // Hears of an absent result, in its turn.
  virtual void omit(size_t index) = 0;

 protected:
  ~ResultHost() = default;
};

// `host` is null for a caller that takes our own tensors.
inline TensorBase allocate_result(ResultHost* host, size_t index, const Outline& result,
                                  Device of_call) {
  return host != nullptr ? host->provide(index, result, of_call) : result.allocate(of_call);
}

}  // namespace detail
}  // namespace opwright
