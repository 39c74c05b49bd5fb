// Lets a host give an entry point the memory for its results.
#pragma once

#include <atomic>
#include <utility>

#include "opwright/core/tensor/factory.h"

namespace opwright::detail {

// While one exists, it is offered each result that an entry point on this thread allocates.
class ResultSource {
 public:
  ResultSource(const ResultSource&) = delete;
  ResultSource& operator=(const ResultSource&) = delete;

  static TensorBase allocate(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) {
    // Thread-local storage is slow in a shared library, and most programs have no host.
    if (is_used_.load(std::memory_order_relaxed) && active_ != nullptr) {
      if (TensorBase given = active_->take(sizes, strides, dtype, device); given.defined()) {
        return given;
      }
    }
    return allocate_strided(sizes, strides, dtype, device);
  }

 protected:
  ResultSource() : slot_(active_), previous_(std::exchange(slot_, this)) {
    if (!is_used_.load(std::memory_order_relaxed)) is_used_.store(true, std::memory_order_relaxed);
  }
  ~ResultSource() { slot_ = previous_; }

  // Exactly such a tensor, or an undefined one.
  virtual TensorBase take(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) = 0;

 private:
  static inline std::atomic<bool> is_used_{false};
  static inline thread_local ResultSource* active_ = nullptr;
  ResultSource*& slot_;
  ResultSource* previous_;
};

}  // namespace opwright::detail
